"""An explorer's controls, which `book/_static/explorer.js` brings to life."""

import json
from collections.abc import Sequence
from html import escape

from lecture_code.plots._site import ControlData


def explorer_html(
    row: str, controls: Sequence[ControlData], addresses: str, alts: str
) -> str:
    """`addresses` and `alts` are JSON, with a list of each for every setting."""
    return (
        f'<div class="explorer" data-alts="{escape(alts)}">{row}'
        '<div class="controls"><span class="progress-note" role="status"></span>'
        f"{''.join(map(_control_html, controls))}"
        '<span class="actions"><button type="button" class="reset">Reset</button>'
        "</span></div>"
        f'<script type="application/json">{addresses}</script></div>'
    )


def in_words(controls: Sequence[ControlData], positions: Sequence[int]) -> str:
    return ", ".join(
        f"{control['label']} {control['texts'][position]}"
        for control, position in zip(controls, positions, strict=True)
    )


def _control_html(control: ControlData) -> str:
    kind, texts, start = control["kind"], control["texts"], control["start"]
    shown = escape(texts[start])
    # Without autocomplete="off" a browser restores old positions on going back.
    shared = (
        f'name="{escape(control["name"])}" autocomplete="off" '
        f'data-texts="{escape(json.dumps(texts))}"'
    )
    if kind == "slider":
        field = (
            f'<input type="range" min="0" max="{len(texts) - 1}" '
            f'value="{start}" aria-valuetext="{shown}" {shared}>'
        )
    elif kind == "checkbox":
        field = f'<input type="checkbox" {shared}{" checked" * start}>'
    else:
        options = "".join(
            f'<option value="{index}"{" selected" * (index == start)}>'
            f"{escape(text)}</option>"
            for index, text in enumerate(texts)
        )
        field = f"<select {shared}>{options}</select>"
    return (
        f'<label class="{kind}"><span>{escape(control["label"])}</span>{field}'
        f'<span class="value" aria-hidden="true">{shown}</span></label>'
    )
