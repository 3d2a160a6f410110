"""The colour of each card: its answer's, or a step of the scale."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.drawing import palette
from engine.drawing.scene import Scene
from engine.kernels.arrays import Floats
from engine.model.row_figures import Measured
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.targets.target import LevelScale, Target

SCALE_STEPS = 48
QUESTION_TINT = 0.45  # of an answer's


class Shades(NamedTuple):
    strong: str
    fill: str
    border: str
    edge: str
    thin_edge: str


class Scale:
    """The colours of levels. Where the target has a neutral one, that is grey."""

    def __init__(self, tree: Tree, measure: Measured | None = None) -> None:
        target = tree.target
        levels = measure.values if measure else target.level(tree.leading_totals)
        reached = levels[tree.leaf_ids[tree.weight[tree.leaf_ids] > 0]]
        reached = reached[~np.isnan(reached)] if not np.isnan(reached).all() else np.zeros(1)
        ends = LevelScale(float(reached.min()), float(reached.max()))
        ends = ends if measure else target.level_scale(reached, float(levels[ROOT]))
        self.low, self.high, self.middle = ends
        self.colours = palette.SCALE_COLOURS if self.middle is None else _rate_colours(target)
        self.title = measure.name if measure else scale_title(tree)
        self.text = measure.kind.text if measure else target.level_text
        overall = f"{target.level_text(self.middle or 0)} overall"
        self.middle_text = "none" if target.is_a_difference else overall

    def places(self, values: Floats) -> Floats:
        if self.middle is None:
            return np.clip((values - self.low) / (self.high - self.low or 1), 0, 1)
        above = np.clip((values - self.middle) / (self.high - self.middle or 1), 0, 1)
        below = np.clip((self.middle - values) / (self.middle - self.low or 1), 0, 1)
        # The root keeps one extreme leaf from leaving all the others grey.
        return 0.5 + (above**0.6 - below**0.6) / 2


def level_colour(target: Target) -> str:
    """For a bar that shows a rate or a mean."""
    if target.class_of_interest is None:
        return palette.SCALE_COLOURS[2]
    return palette.class_colour(target.class_of_interest, target.orange_class)


def _rate_colours(target: Target) -> tuple[str, ...]:
    """From the lowest rate, through that of all rows, to the colour of the class of interest."""
    own, orange = target.class_of_interest, target.orange_class
    if own is None:
        return palette.CLASS_COLOURS[0], palette.NEUTRAL, palette.CLASS_COLOURS[palette.ORANGE]
    lowest = palette.class_colour(1 - own, orange) if len(target.classes) == 2 else palette.FAINT
    return lowest, palette.NEUTRAL, level_colour(target)


class Colouring:
    """The colours of each card, by its position in the scene."""

    def __init__(self, scene: Scene, scheme: palette.Scheme) -> None:
        tree = scene.tree
        self.scheme = scheme
        self.classes = [
            palette.class_colour(code, tree.target.orange_class)
            for code in range(len(tree.classes))
        ]
        self.on_scale = scene.shows_levels
        if self.on_scale:
            scale, levels = Scale(tree, scene.measure), np.array([c.level for c in scene.cards])
            if scene.measure:
                levels = np.nan_to_num(scene.measure.values[scene.ids], nan=scale.low)
            self.places = scale.places(levels)
            steps = np.linspace(0, 1, SCALE_STEPS + 1)
            colours = [palette.scale_colour(step, scale.colours) for step in steps]
            keys = np.rint(self.places * SCALE_STEPS).astype(np.int64)
        else:
            colours, keys = self.classes, tree.predicted_class[scene.ids]
        self.shades = [_shades(colour, scheme, self.on_scale) for colour in colours]
        grey, ground = scheme.edge, scheme.ground
        self.shades.append(Shades(scheme.line, ground, grey, grey, grey))
        self.keys = np.where(tree.is_live[scene.ids] & (scene.rows > 0), keys, len(colours))
        pixels = [int(f"ff{shades.strong[1:]}", 16) for shades in self.shades]
        self.pixels = np.array(pixels, np.uint32)[self.keys]
        self._scene = scene

    def shades_of(self, position: int) -> Shades:
        return self.shades[int(self.keys[position])]

    def of_card(self, position: int) -> tuple[str, str]:
        """Its fill and its border. A question is paler than an answer."""
        card, scheme, shades = self._scene.cards[position], self.scheme, self.shades_of(position)
        if card.is_ghost or not card.is_question:
            return shades.fill, shades.border
        if self._scene.style.rates or self._scene.measure:
            return palette.mixed(scheme.card, shades.fill, QUESTION_TINT), shades.border
        return scheme.card, scheme.edge


@cache
def _shades(colour: str, scheme: palette.Scheme, on_scale: bool) -> Shades:
    is_dark = scheme is palette.DARK
    tint = (0.3 if is_dark else 0.42) if on_scale else (0.24 if is_dark else 0.16)
    # The ends of the scale are too close to one ground or the other.
    firm = palette.mixed(colour, scheme.muted, 0.22) if on_scale else colour
    edge = palette.mixed(scheme.ground, firm, 0.7 if on_scale else 0.58 if is_dark else 0.45)
    fill = palette.mixed(scheme.ground, colour, tint)
    return Shades(colour, fill, firm, edge, palette.mixed(edge, firm, 0.55))


def scale_title(tree: Tree) -> str:
    title = tree.target.level_title
    return f"{title}, expected" if tree.answers_by_expectation else title
