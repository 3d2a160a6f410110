"""What a chart shows. `drawing/plot_layout.py` turns it into shapes; slides make their own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

import numpy as np

from engine.kernels.arrays import Floats
from engine.phrases import in_digits


class Ink(Enum):
    """A colour by its purpose, which a light or a dark scheme then supplies."""

    ROWS = auto()
    ACCENT = auto()
    EDGE = auto()
    MUTED = auto()
    TEXT = auto()


@dataclass(frozen=True, eq=False)
class Series:
    """Bars have one more x than y: their edges. They stack in the order given."""

    x: Floats
    y: Floats
    colour: Ink | str  # or "#rrggbb"
    name: str = ""  # in the legend
    style: Literal["line", "dashed", "dots", "ring", "bars"] = "line"
    opacity: float = 1.0


@dataclass(frozen=True)
class Axis:
    title: str = ""
    show: Callable[[float], str] = lambda value: in_digits(value, 10)
    limits: tuple[float, float] | None = None  # by default, those of the data
    logarithmic: bool = False
    room: str = ""  # y labels get at least this text's width, so that stacked charts line up
    is_share: bool = False

    def scaled(self, values: Floats) -> Floats:
        return np.log10(values) if self.logarithmic else values


@dataclass(frozen=True, eq=False)
class Plot:
    series: Sequence[Series] = ()
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    marker: float | tuple[float, ...] | None = None  # a vertical line at each x
    message: str = ""  # shown in place of an empty plot
    title: str = ""  # not part of the drawing: for a heading, or a screen reader
    tip: str = ""  # how to read it


class Bar(NamedTuple):
    label: str
    value: float
    text: str  # of the value
    is_faint: bool = False


@dataclass(frozen=True, eq=False)
class Bars:
    """Named bars that lie one under another. `drawing/bar_layout.py` turns them into shapes."""

    bars: Sequence[Bar]
    colour: Ink | str
    title: str = ""  # as a plot's

    @property
    def description(self) -> str:
        return ", ".join(f"{bar.label} {bar.text}" for bar in self.bars)


def share_axis(title: str) -> Axis:
    return Axis(title, lambda share: f"{share:.0%}", limits=(0, 1), is_share=True)


def diagonal(name: str, low: float = 0.0, high: float = 1.0) -> Series:
    """The dashed line on which y equals x."""
    ends = np.array([low, high])
    return Series(ends, ends, Ink.EDGE, name, "dashed")
