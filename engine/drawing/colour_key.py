"""What a scene's colours mean: the legend of the window and of every picture."""

from itertools import zip_longest

import numpy as np

from engine.drawing.colouring import Scale
from engine.drawing.palette import Scheme, class_colour, scale_colour
from engine.drawing.scene import Scene
from engine.drawing.shapes import Rect, Shape, Text
from engine.drawing.typefaces import Typeface

SWATCH, SWATCH_RADIUS, SWATCH_GAP, SPACING = 9.0, 2.0, 4.0, 10.0
SCALE_WIDTH, RAMP_STEP = 80, 2
LONGEST_NAME, LEAST_TITLE_WIDTH = 190.0, 40.0


class ColourKey:
    """Its shapes, flowed into lines of a given width."""

    def __init__(
        self, scene: Scene, face: Typeface, scheme: Scheme, width: float, most_lines: int
    ) -> None:
        self._target, self._face, self._scheme = scene.tree.target, face, scheme
        self._width, self._most_lines = width, most_lines
        self._start_afresh()
        if scene.shows_levels:
            self._add_scale(Scale(scene.tree, scene.measure))
        elif not self._add_classes(self._target.class_order):
            self._start_afresh()
            self._add_classes(_drawn_answers_first(scene))
        self.height = (self._line + 1) * face.line

    def _start_afresh(self) -> None:
        self.shapes: list[Shape] = []
        self._x, self._line = 0.0, 0  # where the next thing goes

    def _add_scale(self, scale: Scale) -> None:
        face, level_text = self._face, scale.text
        ramps: list[tuple[str, ...]]
        if scale.middle is None:
            marks, ramps = [level_text(scale.low), level_text(scale.high)], [scale.colours]
        else:
            marks, ramps = [scale.middle_text], []
            if scale.low < scale.middle:
                marks, ramps = [level_text(scale.low), *marks], [scale.colours[:2]]
            if scale.middle < scale.high:
                marks, ramps = [*marks, level_text(scale.high)], [*ramps, scale.colours[1:]]
        gaps = 2 * SWATCH_GAP * len(ramps) + 2 * SPACING
        spare = self._width - sum(map(face.width, marks)) - SCALE_WIDTH - gaps
        title = face.shortened(scale.title, max(spare, LEAST_TITLE_WIDTH))
        self._add_words(f"{title}:", self._scheme.muted)
        for mark, ramp in zip_longest(marks, ramps):
            self._add_words(mark, self._scheme.muted, gap=SWATCH_GAP)
            if ramp:
                self._add_ramp(ramp, SCALE_WIDTH // len(ramps))

    def _add_ramp(self, colours: tuple[str, ...], width: int) -> None:
        """Each step runs on under the later ones, so that no seam shows between them."""
        for start in range(0, width, RAMP_STEP):
            colour = scale_colour(start / (width - RAMP_STEP), colours)
            self.shapes.append(
                Rect(self._x + start, self._swatch_top, width - start, SWATCH, colour)
            )
        self._x += width + SWATCH_GAP

    def _add_classes(self, codes: list[int]) -> bool:
        """Returns whether there was room for all."""
        face, target, last_line = self._face, self._target, self._most_lines - 1
        title = face.shortened(target.title, min(LONGEST_NAME, self._width / 3))
        self._add_words(f"{title}:", self._scheme.muted)
        for done, code in enumerate(codes):
            name = face.shortened(target.classes[code], LONGEST_NAME)
            needed = SWATCH + SWATCH_GAP + face.width(name)
            if self._x + needed > self._width and self._line < last_line:
                self._x, self._line = 0.0, self._line + 1
            more = f"+ {len(codes) - done:,} more"
            if code != codes[-1]:
                needed += SPACING + face.width(more)
            if self._line == last_line and self._x + needed > self._width:
                self._add_words(more, self._scheme.muted)
                return False
            colour = class_colour(code, target.orange_class)
            self.shapes.append(
                Rect(self._x, self._swatch_top, SWATCH, SWATCH, colour, SWATCH_RADIUS)
            )
            self._x += SWATCH + SWATCH_GAP
            self._add_words(name, self._scheme.text)
        return True

    def _add_words(self, words: str, colour: str, gap: float = SPACING) -> None:
        face = self._face
        self.shapes.append(
            Text(self._x, self._line * face.line + face.baseline, words, face, colour)
        )
        self._x += face.width(words) + gap

    @property
    def _swatch_top(self) -> float:
        return self._line * self._face.line + (self._face.line - SWATCH) / 2


def _drawn_answers_first(scene: Scene) -> list[int]:
    """The classes, by the rows of the drawn leaves that answer them."""
    tree = scene.tree
    is_leaf = np.array([not (card.is_question or card.is_ghost) for card in scene.cards])
    rows = np.bincount(tree.predicted_class[scene.ids], scene.rows * is_leaf, len(tree.classes))
    return sorted(tree.target.class_order, key=lambda code: -rows[code])
