"""The colours, as "#rrggbb"."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

# Okabe and Ito's colour-blind-safe set, then Paul Tol's muted and light sets.
CLASS_COLOURS = (
    *("#2b83c4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#d6c92b", "#8a8f98"),
    *("#6655bb", "#44aa99", "#a8336b", "#999933", "#cc6677", "#2c8a4a", "#aa4499", "#ddcc77"),
    *("#99ddff", "#ee8866", "#bbcc33", "#ffaabb"),
)
ORANGE = 1  # its position
NEUTRAL, FAINT = "#b4b9c0", "#e4e7eb"  # the rate of all rows, and a lower one of many classes
# From low to high, growing darker, so that it also reads in grey.
SCALE_COLOURS = ("#f6e8a6", "#8fcfa9", "#3a9fbf", "#2f55a4")


@dataclass(frozen=True)
class Scheme:
    window: str
    ground: str  # of the canvas, tables and fields
    stripe: str
    card: str
    text: str
    muted: str  # secondary text
    line: str  # borders and grid lines
    edge: str  # branches and axes
    accent: str  # selection
    lit: str  # a case's path
    notice: str
    error: str

    @cached_property
    def soft(self) -> str:
        """For small text on a coloured card, where `muted` is too faint."""
        return mixed(self.muted, self.text, 0.3)


LIGHT = Scheme(
    *("#f3f4f6", "#ffffff", "#f8f9fb", "#ffffff", "#1c2128", "#5c6672"),
    *("#d5d9df", "#a9b1bc", "#2563c9", "#8338c9", "#fff6dc", "#b42318"),
)
DARK = Scheme(
    *("#24272d", "#1a1c21", "#202329", "#2b2f37", "#e7e9ed", "#a0a8b4"),
    *("#3c414b", "#69727f", "#6ea3f7", "#c795ff", "#453b1c", "#ff8f85"),
)


def class_colour(code: int, orange_class: int | None = None) -> str:
    """The same in every view. Never the only sign of a class: name it too."""
    if orange_class is not None:
        code = {ORANGE: orange_class, orange_class: ORANGE}.get(code, code)
    turn, position = divmod(code, len(CLASS_COLOURS))
    return mixed("#000000", CLASS_COLOURS[position], 1 / (1 + 0.25 * (turn % 4)))


def scale_colour(position: float, colours: tuple[str, ...]) -> str:
    """`position` is from 0 to 1."""
    along = min(max(position, 0.0), 1.0) * (len(colours) - 1)
    low = min(int(along), len(colours) - 2)
    return mixed(colours[low], colours[low + 1], along - low)


@lru_cache(4_096)  # every frame of the canvas asks for the same ones
def mixed(ground: str, colour: str, amount: float) -> str:
    channels = zip(bytes.fromhex(ground[1:]), bytes.fromhex(colour[1:]), strict=True)
    return "#" + bytes(round(low + (high - low) * amount) for low, high in channels).hex()
