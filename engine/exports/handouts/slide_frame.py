"""Around a slide's contents: its title, a lead below that, and a caption at the foot."""

from collections.abc import Iterable
from typing import Any

from engine.drawing.palette import LIGHT
from engine.drawing.typefaces import Typeface
from engine.exports.handouts.deck import LEFT, RIGHT, SMALLEST, Deck, Words, add_text, height_of

LEAD_TOP, BODY_TOP, FOOT, CAPTION_RIGHT = 52, 80, 528, RIGHT - 45
LONGEST_CAPTION = 2 * (CAPTION_RIGHT - LEFT)


def caption_of(texts: Iterable[str]) -> list[Words]:
    """Each in two lines at most."""
    face = Typeface(SMALLEST)
    return [Words(face.shortened(t, LONGEST_CAPTION), colour=LIGHT.muted) for t in texts if t]


def caption_top(caption: list[Words]) -> float:
    return FOOT - height_of(caption, CAPTION_RIGHT - LEFT)


def lead_of(text: str) -> list[Words]:
    """Two lines at most."""
    if Typeface(13).width(text) <= RIGHT - LEFT:
        return [Words(text, 13, LIGHT.muted)] if text else []
    return [Words(Typeface(SMALLEST).shortened(text, 1.9 * (RIGHT - LEFT)), colour=LIGHT.muted)]


def add_slide(deck: Deck, title: str, lead: list[Words], caption: list[Words]) -> Any:
    slide = deck.add_slide(title)
    if lead:
        add_text(slide, "Lead", (LEFT, LEAD_TOP, RIGHT, BODY_TOP - 2), [lead])
    if caption:
        box = LEFT, caption_top(caption), CAPTION_RIGHT, FOOT
        add_text(slide, "Caption", box, [[words] for words in caption])
    return slide


def numbered(title: str, page: int, pages: int) -> str:
    return f"{title} ({page} of {pages})" if pages > 1 else title
