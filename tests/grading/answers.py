"""Other answers to each coded question: right ones, and plausible wrong ones.

`RIGHT` has the body of a function written differently from the master's, and
`ALSO_RIGHT` has more. An answer that was once right stays right, so never edit these,
and before you change a master's answer, add it to `ALSO_RIGHT`. `BORROWED` has a body
that gets the right values out of `lecture_code`, where it has them. `WRONG` has slips,
each a replacement in the master's answer.
"""

RIGHT = {
    "covariance_matrix": """
        both = (x, z)
        return [[weight_std**2 * sum(a * b) + bias_std**2 for b in both] for a in both]
    """,
    "random_features": """
        units = zip(weights, biases)
        columns = [phi(weight_std * x.dot(w) + bias_std * b) for w, b in units]
        return np.column_stack(columns) * len(biases) ** -0.5
    """,
    "sampled_kernel": """
        b = rng.normal(0, bias_std, size=(1, width))
        w = rng.normal(0, weight_std, size=(len(x[0]), width))
        return np.einsum("ik,jk", phi(x @ w + b), phi(z @ w + b)) / width
    """,
    "convergence_rate": """
        from scipy.stats import linregress
        return linregress(np.log10(widths), np.log10(errors)).slope
    """,
    "sine_kernel": """
        from math import dist, exp
        bump = lambda a, b: exp(-dist(a, b) ** 2 / 2) / 2
        return [[bump(a, b) - bump(a, -b) for b in z] for a in x]
    """,
    "wave_kernel": """
        x, z = (frequency * np.c_[a, np.full(len(a), bias_std)] for a in (x, z))
        s, c = ((x * x).sum(1)[:, None] + (z * z).sum(1)) / 2, x @ z.T
        mixed = np.cos(phase) ** 2 * np.sinh(c) + np.sin(phase) ** 2 * np.cosh(c)
        return amplitude**2 * np.exp(-s) * mixed
    """,
    "wave_constant": """
        one = np.ones((1, 1))
        return wave_kernel(one, one, 1, frequency, phase, 0).item() ** -0.5
    """,
    "gaussian_features": """
        x /= bandwidth
        return np.exp(1j * x @ weights.T).view(float) / weights.shape[0] ** 0.5
    """,
    "leaky_constant": """
        from scipy.stats import norm
        return (0.5 + norm.expect(lambda t: (slope * t) ** 2, ub=0)) ** -0.5
    """,
    "power_constant": """
        from scipy.integrate import quad
        area = quad(lambda t: t ** (2 * p) * np.exp(-t * t / 2), 0, np.inf)[0]
        return (2 * np.pi) ** 0.25 / area**0.5
    """,
    "squared_lengths": """
        rest = []
        if layers:
            after = phi(layers[0].dot(x)) / layers[0].shape[0] ** 0.5
            rest = squared_lengths(after, layers[1:], phi)
        return [np.linalg.norm(x) ** 2, *rest]
    """,
    "hermite_coefficients": """
        from math import factorial
        from scipy.integrate import quad
        from scipy.special import eval_hermitenorm
        def f(t, m):
            scale = (2 * np.pi * factorial(m)) ** -0.5
            return phi(t) * eval_hermitenorm(m, t) * np.exp(-t * t / 2) * scale
        return [quad(f, -20, 20, (m,), points=[0])[0] for m in range(degree + 1)]
    """,
    "truncated_dual": """
        return sum(a * a * xi**m for m, a in enumerate(coefficients))
    """,
    "activation_with_dual": """
        if min(powers) < 0:
            raise ValueError
        def phi(t):
            before, h, total = 0, np.ones_like(t), 0
            for m, c in enumerate(powers):
                total = total + (-1) ** m * c**0.5 * h
                before, h = h, (t * h - m**0.5 * before) / (m + 1) ** 0.5
            return total
        return phi
    """,
    "min_norm_fit": """
        return np.linalg.lstsq(features, y, rcond=1e-12)[0]
    """,
    "ridge_fit": """
        k = features.shape[1]
        stacked = np.vstack([features, ridge**0.5 * np.eye(k)])
        return np.linalg.lstsq(stacked, np.r_[y, np.zeros(k)])[0]
    """,
    "losses_by_width": """
        def loss(k):
            a, b = (lc.activations.relu(v @ weights[:k].T) for v in (x, x_test))
            beta = ridge_fit(a, y, k * ridge) if ridge else np.linalg.pinv(a, 1e-12) @ y
            return np.linalg.norm(b @ beta - y_test) ** 2 / len(y_test)
        return [loss(k) for k in widths]
    """,
    "peak_width": """
        return int(max(zip(np.percentile(losses.T, 50, axis=1), widths))[1])
    """,
    "posterior": """
        from scipy.linalg import cholesky, solve_triangular
        n, joint = len(y), amplitude * joint
        root = cholesky(joint[:n, :n] + amplitude * ridge * np.eye(n), lower=True)
        a, b = (solve_triangular(root, v, lower=True) for v in (joint[:n, n:], y))
        return [list(b @ a), joint[n:, n:] - a.T @ a]
    """,
    "best_amplitude": """
        values, vectors = np.linalg.eigh(gram)
        squares = (y @ vectors) ** 2 / (values + ridge)
        size = squares.mean()
        terms = squares / size + np.log(2 * np.pi * size * (values + ridge))
        return np.array([size, -terms.sum() / 2])
    """,
    "sine_ntk": """
        def entry(a, b):
            p, q, c, total = a @ a, b @ b, a @ b, a @ b
            wave = lambda variance: np.exp(-frequency**2 * variance / 2) / 2
            for _ in range(depth):
                near, far = wave(p + q - 2 * c), wave(p + q + 2 * c)
                p, q, c = 0.5 - wave(4 * p), 0.5 - wave(4 * q), near - far
                total = c + total * (near + far) * frequency**2
            return total
        return [[entry(a, b) for b in x] for a in x]
    """,
    "tangent_kernel": """
        def gradient(v, rest):
            if not rest:
                return beta, v
            u, scale = frequency * rest[0] @ v, len(rest[0]) ** -0.5
            by_output, later = gradient(scale * np.sin(u), rest[1:])
            by_u = by_output * scale * frequency * np.cos(u)
            return rest[0].T @ by_u, np.r_[np.outer(by_u, v).ravel(), later]
        rows = np.array([gradient(v, layers)[1] for v in x])
        return rows @ rows.T
    """,
    "sphere_eigenvalues": """
        from scipy.integrate import quad
        def f(t, m):
            return dual(np.cos(t)) * legendre(m, d, np.cos(t)) * np.sin(t) ** (d - 2)
        areas = [quad(f, 0, np.pi, (m,), epsabs=1e-13)[0] for m in range(degree + 1)]
        return np.array(areas) / special.beta(0.5, (d - 1) / 2)
    """,
    "water_level": """
        if not ridge and n >= sum(counts[gamma != 0]):
            return 0
        low, high = 1e-40, 1e20
        for _ in range(80):
            r = (low * high) ** 0.5
            too_low = sum(counts * gamma / (gamma + r)) + ridge / r > n
            low, high = (r, high) if too_low else (low, r)
        return r
    """,
    "predicted_risk": """
        r = water_level(gamma, counts, n, ridge)
        left = np.array([r / (g + r) if g else 1 for g in gamma])
        used = sum(counts * (1 - left) ** 2) / n
        return (sum(energies * left**2) + noise_variance) / (1 - used)
    """,
}

ALSO_RIGHT = {
    ("convergence_rate", "an array of one entry"): """
        return np.polyfit(np.log(widths), np.log(errors), 1)[:1]
    """,
    ("wave_constant", "a 1 × 1 array"): """
        one = np.ones((1, 1))
        return wave_kernel(one, one, 1, frequency, phase, 0) ** -0.5
    """,
    ("leaky_constant", "the package's leaky ReLU"): """
        return np.mean(lc.activations.leaky_relu(slope)([-1, 1]) ** 2) ** -0.5
    """,
    ("truncated_dual", "a table of powers"): """
        return xi[:, None] ** np.arange(len(coefficients)) @ coefficients**2
    """,
    ("activation_with_dual", "the package's polynomials"): """
        if min(powers) < 0:
            raise ValueError
        from lecture_code.activations import hermite
        return lambda t: sum(c**0.5 * hermite(m)(t) for m, c in enumerate(powers))
    """,
    ("min_norm_fit", "NumPy's pseudo-inverse"): """
        return np.linalg.pinv(features, 1e-12) @ y
    """,
    ("min_norm_fit", "SciPy's least squares"): """
        from scipy.linalg import lstsq
        return lstsq(features, y, cond=1e-12, lapack_driver="gelsy")[0]
    """,
    ("ridge_fit", "the normal equations"): """
        penalty = ridge * np.eye(features.shape[1])
        return np.linalg.inv(features.T @ features + penalty) @ features.T @ y
    """,
    ("ridge_fit", "through the Gram matrix"): """
        gram = features @ features.T
        return features.T @ np.linalg.solve(gram + ridge * np.eye(len(y)), y)
    """,
    ("peak_width", "an array of one entry"): """
        medians = np.median(losses, axis=0)
        return widths[medians == medians.max()]
    """,
    ("best_amplitude", "a 1 × 1 array and a number"): """
        from scipy.stats import multivariate_normal
        C = gram + ridge * np.eye(len(y))
        size = y[None] @ np.linalg.solve(C, y[:, None]) / len(y)
        return size, multivariate_normal(cov=size * C).logpdf(y)
    """,
}

BORROWED = {
    "covariance_matrix": """
        identity = lc.activations.hermite(1)
        return lc.NNGP(identity, weight_std=weight_std, bias_std=bias_std)([x, z])
    """,
    "sampled_kernel": """
        scales = dict(weight_std=weight_std, bias_std=bias_std)
        seed = int(rng.integers(1000))
        return lc.RandomFeatures(lc.Activation(phi), width, seed=seed, **scales)(x, z)
    """,
    "sine_kernel": """
        from lecture_code import NNGP as mine
        return mine(lc.activations.sin)(x, z)
    """,
    "wave_kernel": """
        scales = dict(weight_std=frequency, bias_std=frequency * bias_std)
        sine = lc.NNGP(lc.activations.sin, **scales)(x, z)
        cosine = lc.NNGP(lc.activations.cos, **scales)(x, z)
        return amplitude**2 * (np.cos(phase) ** 2 * sine + np.sin(phase) ** 2 * cosine)
    """,
    "wave_constant": """
        return lc.Activation(lambda t: np.sin(frequency * t + phase)).dual(1) ** -0.5
    """,
    "leaky_constant": """
        return lc.activations.leaky_relu(slope).normalized()(1.0)
    """,
    "power_constant": """
        return lc.Activation(lambda t: (t > 0) * abs(t) ** p, kinks=[0]).dual(1) ** -0.5
    """,
    "hermite_coefficients": """
        return lc.Activation(phi, kinks=[0]).hermite_coefficients(degree)
    """,
    "truncated_dual": """
        h = lc.activations.hermite
        return sum(a**2 * h(m).dual(xi) for m, a in enumerate(coefficients))
    """,
    "min_norm_fit": """
        model = lc.KernelRegression(lc.NNGP(lc.activations.hermite(1))).fit(features, y)
        return model.predict(np.eye(features.shape[1]))
    """,
    "ridge_fit": """
        model = lc.KernelRegression(lc.NNGP(lc.activations.hermite(1)), ridge=ridge)
        return model.fit(features, y).predict(np.eye(features.shape[1]))
    """,
    "sine_ntk": """
        return lc.NTK(lc.activations.sin, depth=depth, weight_std=frequency)(x)
    """,
    "predicted_risk": """
        options = dict(multiplicities=counts, ridge=ridge)
        options["noise_variance"] = noise_variance
        return lc.learning_curve(gamma, energies, [n], **options)[0]
    """,
}

WRONG = {
    "covariance_matrix": {
        "weight scale doubled": ("weight_std**2", "weight_std*2"),
        "bias scale doubled": ("bias_std**2", "bias_std*2"),
        "bias scale not squared": ("bias_std**2", "bias_std"),
        "bias on the diagonal only": ("bias_std**2", "bias_std**2 * np.eye(2)"),
        "unit norms assumed": (
            "points @ points.T",
            "np.array([[1, x @ z], [x @ z, 1]])",
        ),
    },
    "random_features": {
        "half the width": ("np.sqrt(len(weights))", "(len(weights) / 2)"),
        "no square root": ("np.sqrt(len(weights))", "len(weights)"),
        "scaled by the samples": ("len(weights)", "len(x)"),
        "bias scale left out": ("bias_std * biases", "biases"),
        "scale inside": (
            "preactivations) / np.sqrt(len(weights))",
            "preactivations / np.sqrt(len(weights)))",
        ),
    },
    "sampled_kernel": {
        "divided by the width twice": ("*layer).T", "*layer).T / width"),
        "weight scale left out": ("phi, weight_std, bias_std)", "phi, 1, bias_std)"),
        "a variance for a scale": ("weight_std, bias_std)", "weight_std**2, bias_std)"),
        "a fresh layer for z": ("(z, *layer)", "(z, weights[::-1], *layer[1:])"),
        "global random numbers": ("rng.standard_normal((", "np.random.normal(size=("),
        "no bias": ("biases = rng.standard_normal(width)", "biases = np.zeros(width)"),
        "uniform weights": ("rng.standard_normal((", "rng.uniform(-1, 1, size=("),
        "its own seed": (
            "    weights =",
            "    rng = np.random.default_rng(0)\n    weights =",
        ),
    },
    "convergence_rate": {
        "the intercept": ("slope, _ =", "_, slope ="),
        "two bases": ("np.log(errors)", "np.log10(errors)"),
        "the ends only": (
            "np.log(widths), np.log(errors)",
            "np.log(widths[[0, -1]]), np.log(errors[[0, -1]])",
        ),
    },
    "sine_kernel": {
        "the half is missing": ("2)) / 2", "2))"),
        "the unit-norm formula": ("return (", "return np.sinh(x @ z.T) / np.e  # ("),
        "the cosine's kernel": ("2) - np.exp", "2) + np.exp"),
        "overflows": (
            "return (",
            "return np.exp(-(apart + together) / 4) * np.sinh(x @ z.T)  # (",
        ),
    },
    "wave_kernel": {
        "bias doubled, not squared": ("4 * bias_std**2", "2 * bias_std"),
        "bias not squared": ("4 * bias_std**2", "4 * bias_std"),
        "amplitude doubled": ("amplitude**2", "amplitude*2"),
        "frequency not squared": ("frequency**2", "frequency"),
        "the half is missing": ("amplitude**2 / 2", "amplitude**2"),
        "bias not doubled": ("4 * bias_std", "2 * bias_std"),
        "phase not doubled": ("2 * phase", "phase"),
        "amplitude not squared": ("amplitude**2", "amplitude"),
    },
    "wave_constant": {
        "a constant": ("return ", "return 1.5209  # "),
        "phase not doubled": ("2 * phase", "phase"),
        "the negative root": ("return ", "return -"),
        "the half is missing": ("2 / (1", "1 / (1"),
        "phase ignored": ("np.cos(2 * phase) * ", ""),
        "frequency not squared": ("frequency**2", "frequency"),
    },
    "gaussian_features": {
        "half the squared bandwidth": ("/ bandwidth", "/ (bandwidth**2 / 2)"),
        "half the features": (", np.cos(angles)", ""),
        "scaled by 2k": ("len(weights)", "2 * len(weights)"),
        "bandwidth squared": ("/ bandwidth", "/ bandwidth**2"),
        "sines only": ("np.cos(angles)", "np.sin(angles)"),
    },
    "leaky_constant": {
        "slope halved": ("slope**2", "slope / 2"),
        "negative slopes clipped": ("slope**2", "max(slope, 0) ** 2"),
        "no square root": ("np.sqrt", ""),
        "slope not squared": ("slope**2", "slope"),
        "the half is missing": ("2 / (1", "1 / (1"),
    },
    "power_constant": {
        "the power rounded down": ("    return", "    p = int(p)\n    return"),
        "p for a power of two": ("2 ** (p - 1)", "p"),
        "the whole line": ("2 ** (p - 1)", "2**p"),
        "whole powers only": ("gamma(p + 0.5)", "gamma(int(p) + 0.5)"),
        "the norm itself": ("** -0.5", "** 0.5"),
    },
    "squared_lengths": {
        "the norm not squared": ("x @ x", "np.linalg.norm(x)"),
        "scaled by the inputs": ("len(weights)", "len(x)"),
        "the input left out": ("lengths = [x @ x]", "lengths = []"),
        "scale inside": ("x) / np.sqrt(len(weights))", "x / np.sqrt(len(weights)))"),
    },
    "hermite_coefficients": {
        "density not normalised": (" / np.sqrt(2 * np.pi)", ""),
        "polynomials not normalised": (" / np.sqrt(factorial(m))", ""),
        "Gauss-Hermite across the kink": (
            "    m = ",
            "    t, weights = np.polynomial.hermite_e.hermegauss(100)\n"
            "    weights /= weights.sum()\n    m = ",
        ),
    },
    "truncated_dual": {
        "the chapter's, for one correlation": (
            "np.polynomial.polynomial.polyval(xi, coefficients**2)",
            "np.sum(coefficients**2 * xi[:, None] ** np.arange(len(coefficients)))",
        ),
        "the constant left out": ("**2)", "**2) - coefficients[0] ** 2"),
        "not squared": ("coefficients**2", "coefficients"),
        "backwards": ("coefficients**2", "coefficients[::-1] ** 2"),
    },
    "activation_with_dual": {
        "the coefficients returned": ("return lambda t:", "return scaled  #"),
        "signs dropped": ("    if np.any", "    powers = abs(powers)\n    if np.any"),
        "no square root": ("np.sqrt(powers / ", "powers * np.sqrt(1 / "),
        "nothing refused": ("np.any(powers < 0)", "False"),
        "zeros refused": ("powers < 0", "powers <= 0"),
        "the physicists' polynomials": ("hermite_e.hermeval", "hermite.hermval"),
    },
    "min_norm_fit": {
        "only zeros cut off": ("s > 1e-12 * s[0]", "s > 0"),
        "NumPy's own cut-off": ("return (", "return np.linalg.pinv(features) @ y  # ("),
        "an absolute cut-off": ("1e-12 * s[0]", "1e-12"),
        "through the Gram matrix": (
            "return (",
            "return features.T @ np.linalg.pinv(features @ features.T) @ y  # (",
        ),
        "no cut-off": ("s > 1e-12 * s[0]", "s >= 0"),
        "a coarse cut-off": ("1e-12", "1e-6"),
    },
    "ridge_fit": {
        "a floor under the ridge": ("+ ridge", "+ max(ridge, 1e-12)"),
        "ridge times n": ("+ ridge", "+ len(y) * ridge"),
        "ridge squared": ("+ ridge", "+ ridge**2"),
        "ridge added to s": ("* s / (s**2 + ridge)", "/ (s + ridge)"),
    },
    "losses_by_width": {
        "small ridges taken for zero": ("ridge > 0", "ridge > 1e-12"),
        "half the sum": ("np.mean", "0.5 * np.sum"),
        "features not scaled": (" / np.sqrt(k)", ""),
        "the training loss": ("test @ beta - y_test", "train @ beta - y"),
        "a sum for the mean": ("np.mean", "np.sum"),
        "widths sorted": ("in widths", "in sorted(widths)"),
    },
    "peak_width": {
        "the mean": ("np.median", "np.mean"),
        "the position": ("widths[np", "np.arange(len(widths))[np"),
        "the wrong axis": ("axis=0", "axis=1"),
    },
    "posterior": {
        "small ridges taken for zero": ("+ ridge", "+ ridge * (ridge > 1e-12)"),
        "ridge squared": ("+ ridge", "+ ridge**2"),
        "ridge on every entry": (" * np.eye(n)", ""),
        "amplitude squared": ("amplitude * (", "amplitude**2 * ("),
        "amplitude on the noise alone": ("+ ridge", "+ amplitude * ridge"),
        "noise on the new inputs": (
            "joint[n:, n:]",
            "joint[n:, n:] + ridge * np.eye(len(joint) - n)",
        ),
        "a fixed jitter": ("+ ridge", "+ (ridge + 1e-10)"),
    },
    "best_amplitude": {
        "small ridges taken for zero": ("+ ridge", "+ ridge * (ridge > 1e-12)"),
        "a standard deviation": ("return amplitude", "return amplitude**0.5"),
        "no 2 pi": ("2 * np.pi * ", ""),
        "determinant not halved": ("log_det / 2", "log_det"),
        "determinant without the ridge": ("slogdet(C)", "slogdet(gram)"),
        "the determinant itself": ("linalg.slogdet(C)[1]", "log(np.linalg.det(C))"),
    },
    "sine_ntk": {
        "slopes without the frequency": ("+ frequency**2 * ", "+ "),
        "frequency not squared": ("frequency**2", "frequency"),
        "the first layer's variances": ("nngp.diagonal()", "(x * x).sum(1)"),
        "the NTK for the covariance": ("2 * nngp", "2 * ntk"),
        "overflows": (
            "(minus - plus) / 2",
            "np.exp(-frequency**2 * variances / 2) * np.sinh(frequency**2 * nngp)",
        ),
    },
    "tangent_kernel": {
        "the read-out left out": ("psi @ psi.T, beta", "0, beta"),
        "slopes without the frequency": ("frequency * np.cos", "np.cos"),
        "slopes not scaled": ("np.cos(angles) / root", "np.cos(angles)"),
        "scaled by the inputs": ("len(W)", "W.shape[1]"),
        "a matrix product": (") * (before", ") @ (before"),
    },
    "sphere_eigenvalues": {
        "the wrong power": ("(d - 2)", "(d - 1)"),
        "density not normalised": ("weights.sum()", "2"),
        "shares for eigenvalues": ("return ", "return multiplicities(d, degree) * "),
        "an even grid": (
            "special.roots_legendre(200)",
            "np.linspace(-1, 1, 2000), np.ones(2000)",
        ),
        "too few points": ("(200)", "(24)"),
    },
    "water_level": {
        "multiplicities left out": ("counts @ (gamma / ", "np.sum(gamma / "),
        "ridge times n": ("ridge / r", "n * ridge / r"),
        "zeros counted in the rank": ("counts[positive]", "counts"),
        "an absolute tolerance": (
            "np.exp(brentq(overspent, np.log(low / 2), np.log(2 * high)))",
            "brentq(lambda r: overspent(np.log(r)), low / 2, 2 * high)",
        ),
        "small ridges taken for zero": ("ridge == 0", "ridge < 1e-12"),
    },
    "predicted_risk": {
        "energies counted N times": ("@ energies", "@ (counts * energies)"),
        "multiplicities left out": ("counts @ rho**2", "rho @ rho"),
        "noise not amplified": ("(missed + noise_variance)", "missed + noise_variance"),
        "noise squared": ("+ noise_variance", "+ noise_variance**2"),
        "zero eigenvalues learned": ("gamma > 0", "gamma >= 0"),
        "faint eigenvalues dropped": ("gamma > 0", "gamma > 1e-12"),
    },
}

# The visible check catches every slip above but these, which show only at extremes.
LEFT_TO_HIDDEN_TESTS = {
    ("sine_kernel", "overflows"),
    ("min_norm_fit", "only zeros cut off"),
    ("min_norm_fit", "NumPy's own cut-off"),
    ("min_norm_fit", "an absolute cut-off"),
    ("min_norm_fit", "through the Gram matrix"),
    ("min_norm_fit", "no cut-off"),
    ("min_norm_fit", "a coarse cut-off"),
    ("ridge_fit", "a floor under the ridge"),
    ("losses_by_width", "small ridges taken for zero"),
    ("posterior", "small ridges taken for zero"),
    ("best_amplitude", "small ridges taken for zero"),
    ("posterior", "a fixed jitter"),
    ("best_amplitude", "the determinant itself"),
    ("sine_ntk", "overflows"),
    ("sphere_eigenvalues", "too few points"),
    ("water_level", "small ridges taken for zero"),
    ("predicted_risk", "faint eigenvalues dropped"),
}

# A hint that asks a question names a mistake. Only these slips may get one.
ASKED_ABOUT = {
    ("sampled_kernel", "global random numbers"): "come from `rng`?",
    ("sampled_kernel", "its own seed"): "come from `rng`?",
    ("squared_lengths", "scale inside"): "and divide afterwards?",
    ("hermite_coefficients", "Gauss-Hermite across the kink"): "the kink at 0?",
}
