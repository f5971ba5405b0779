/* exported fitFigure, keepFitted */

// Makes a figure as large as its room, on a slide or in full screen.
// The layouts among which it chooses are in figure-fit.css.

/** Return the option of greatest size. @template T @param {T[]} options @param {(option: T) => number} size */
function largestOf(options, size) {
  const sizes = options.map(size);
  return options[sizes.indexOf(Math.max(...sizes))];
}

/** @param {number} count */
const oneTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

/** @param {HTMLElement} room @param {HTMLElement} panels */
function fitPanels(room, panels) {
  const images = [...panels.querySelectorAll("img")];
  const [width, height] = ["width", "height"].map((side) =>
    Math.max(...images.map((image) => Number(image.getAttribute(side)))),
  );
  const controls = /** @type {HTMLElement | null} */ (room.querySelector(".controls"));
  const free = room.clientHeight - (controls ? controls.offsetHeight + 8 : 0);
  const scale = (/** @type {number} */ columns) =>
    Math.min(
      room.clientWidth / (columns * width),
      free / (Math.ceil(images.length / columns) * height),
    );
  const columns = largestOf(oneTo(images.length), scale);
  room.style.setProperty("--columns", String(columns));
  room.style.setProperty("--panel", `${Math.floor(scale(columns) * width)}px`);
  return scale(columns);
}

/** A lab's text has a fixed size, so it is laid out small and then magnified.
 * @param {HTMLElement} room @param {HTMLElement} lab */
function fitLab(room, lab) {
  const wide = lab.querySelectorAll(".lab-panel.wide:not([hidden])").length;
  const layouts = oneTo(lab.querySelectorAll(".lab-panel:not([hidden])").length + wide)
    .slice(wide ? 1 : 0)
    .flatMap((columns) => [false, true].map((beside) => ({ columns, beside })));
  /** @param {{columns: number, beside: boolean}} layout */
  function adopt({ columns, beside }) {
    room.style.setProperty("--columns", String(columns));
    room.classList.toggle("controls-beside", beside);
    return labScale(room, lab);
  }
  const scale = adopt(largestOf(layouts, adopt));
  room.style.setProperty("--scale", String(scale));
  return scale;
}

/** @param {HTMLElement} room @param {HTMLElement} lab */
const labScale = (room, lab) =>
  Math.min(room.clientWidth / lab.offsetWidth, room.clientHeight / lab.offsetHeight);

/**
 * @param {HTMLElement} room
 * @param {number} [least] Below this scale, the figure keeps the layout of a page.
 */
function fitFigure(room, least = 0) {
  const figure = /** @type {HTMLElement | null} */ (
    room.querySelector(".lab, .panels")
  );
  if (!figure || !room.clientWidth) return;
  room.classList.add("fitted");
  const scale = (figure.matches(".lab") ? fitLab : fitPanels)(room, figure);
  room.classList.toggle("fitted", scale >= least);
}

/** Fit a figure whenever its room changes, and return the function that stops this.
 * @param {HTMLElement} room @param {number} [least] */
function keepFitted(room, least = 0) {
  const lab = /** @type {HTMLElement | null} */ (room.querySelector(".lab"));
  let frame = 0;
  let isResized = false;
  const sizes = new ResizeObserver((entries) => {
    isResized ||= entries.some(({ target }) => target === room);
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      if (isResized) fitFigure(room, least);
      // A lab's height follows its words. It keeps its layout, for a drag may be under way.
      else if (lab) room.style.setProperty("--scale", String(labScale(room, lab)));
      isResized = false;
    });
  });
  fitFigure(room, least);
  for (const each of [room, lab]) if (each) sizes.observe(each);
  return () => {
    sizes.disconnect();
    cancelAnimationFrame(frame);
  };
}
