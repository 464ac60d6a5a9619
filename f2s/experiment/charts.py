"""The report's charts, as SVG to put in a page."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "f2s",
    "font.family": "sans-serif",
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_LENGTH_GROUPS = 8

_Histories = Mapping[str, Sequence[Sequence[Mapping[str, float]]]]
"""A system has one for each of its runs."""


@contextmanager
def _chart(svg: io.StringIO, x: str, y: str) -> Iterator[Axes]:
    with rc_context(_STYLE):
        figure = Figure((3.9, 2.7), layout="constrained")
        yield figure.add_subplot(xlabel=x, ylabel=y)
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))


def _inline(svg: io.StringIO) -> str:
    text = svg.getvalue()
    return text[text.index("<svg") :]


def tuning(systems: _Histories) -> list[str]:
    return [
        _curves(systems, "score", "Gain in the objective on dev"),
        _curves(systems, "length_ratio", "Length ratio on dev"),
    ]


def _curves(systems: _Histories, key: str, label: str) -> str:
    with _chart(svg := io.StringIO(), "Iteration", label) as axes:
        for number, (name, histories) in enumerate(systems.items()):
            for run, history in enumerate(histories):
                values = [step[key] - history[0][key] * (key == "score") for step in history]
                axes.plot(
                    range(1, len(values) + 1), values, ".-", color=f"C{number}", label=None if run else name
                )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.legend(fontsize=8)
    return _inline(svg)


def lengths(systems: Mapping[str, Sequence[int]], references: Sequence[int]) -> str:
    """The length ratio, in groups of sentences from those with short references to those with long ones."""
    wanted = np.array(references)
    order = np.argsort(wanted, kind="stable")[np.count_nonzero(wanted == 0) :]
    groups = [group for group in np.array_split(order, _LENGTH_GROUPS) if len(group)]
    with _chart(svg := io.StringIO(), "Words in the reference", "Length ratio") as axes:
        axes.axhline(1, color="grey", linewidth=0.8)
        for name, found in systems.items():
            ratios = [np.array(found)[group].sum() / wanted[group].sum() for group in groups]
            axes.plot([wanted[group].mean() for group in groups], ratios, ".-", label=name)
        axes.legend(fontsize=8)
    return _inline(svg)
