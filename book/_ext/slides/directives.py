"""What a slide has that a page lacks: steps, a vote and speaker notes."""

import math
from string import ascii_lowercase

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.util.docutils import SphinxDirective

_LISTS = nodes.bullet_list, nodes.enumerated_list


class _Blocks(SphinxDirective):
    has_content = True

    def blocks(self) -> list[nodes.Element]:
        self.assert_has_content()
        parsed = self.parse_content_to_nodes()
        return [node for node in parsed if isinstance(node, nodes.Element)]


class Steps(_Blocks):
    """Each block, or each item of a lone list, appears on a further key press."""

    def run(self) -> list[nodes.Element]:
        blocks = self.blocks()
        is_list = len(blocks) == 1 and isinstance(blocks[0], _LISTS)
        for step in blocks[0] if is_list else blocks:
            step["classes"].append("fragment")
        return blocks


class Vote(_Blocks):
    """Lettered options. The next key press marks the answer, if one is given."""

    option_spec = {"answer": directives.unchanged_required}

    def run(self) -> list[nodes.Element]:
        blocks = self.blocks()
        lists = [block for block in blocks if isinstance(block, _LISTS)]
        if len(lists) != 1 or len(lists[0]) < 2:
            raise self.error("a vote needs one list of at least two options")
        (options,) = lists
        options["classes"].append("vote")
        if answer := self.options.get("answer"):
            lettered = dict(zip(ascii_lowercase, options, strict=False))
            if answer not in lettered:
                raise self.error(f"the answer must be one of {', '.join(lettered)}")
            # To reveal.js, a custom fragment is one that is not hidden before its turn.
            lettered[answer]["classes"] += ["fragment", "custom", "answer"]
        return blocks


def _minutes(text: str | None) -> float:
    minutes = float(text or "nan")
    if not 0 <= minutes < math.inf:
        raise ValueError("give a number of minutes, such as 3 or 0.5")
    return minutes


class Notes(_Blocks):
    """What only the speaker sees, and how long the slide should take."""

    option_spec = {"minutes": _minutes}

    def run(self) -> list[nodes.Element]:
        seconds = round(60 * self.options.get("minutes", 0))
        return [
            nodes.raw(
                "", f'<aside class="notes" data-timing="{seconds}">', format="html"
            ),
            *(self.blocks() if self.content else []),
            nodes.raw("", "</aside>", format="html"),
        ]
