"""The colour of each card: its answer's, or a step of the scale."""

from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from dtree_gui import theme
from dtree_gui.canvas.scene import Scene
from engine.model.tree import Tree

SCALE_STEPS = 48


class Shades(NamedTuple):
    strong: QColor
    fill: QColor
    border: QColor
    edge: QColor
    thin_edge: QColor


def scale_range(tree: Tree) -> tuple[float, float]:
    """The lowest and highest answers of a tree that predicts a number."""
    means = tree.answers[tree.leaf_ids, 0]
    return float(means.min()), float(means.max())


class Colouring:
    """`shades[keys[position]]` are a card's colours."""

    def __init__(self, scene: Scene, scheme: theme.Scheme) -> None:
        tree, share_of = scene.tree, scene.style.share_of
        self.scheme = scheme
        self.classes = [theme.class_colour(code) for code in range(len(tree.classes))]
        self.on_scale = tree.is_regression or share_of is not None
        if tree.is_regression:
            low, high = scale_range(tree)
            self.places = np.clip((tree.answers[scene.ids, 0] - low) / (high - low or 1), 0, 1)
        elif share_of is not None:
            self.places = scene.counts[:, share_of] / np.maximum(scene.rows, 1e-300)
        if self.on_scale:
            colours = [theme.scale_colour(step / SCALE_STEPS) for step in range(SCALE_STEPS + 1)]
            keys = np.rint(self.places * SCALE_STEPS).astype(np.int64)
        else:
            colours, keys = self.classes, tree.predicted_class[scene.ids]
        self.shades = [self._shades(colour) for colour in colours]
        grey, ground = QColor(scheme.edge), QColor(scheme.ground)
        self.shades.append(Shades(QColor(scheme.line), ground, grey, grey, grey))
        self.keys = np.where(tree.is_live[scene.ids] & (scene.rows > 0), keys, len(colours))
        self.pixels = np.array([shades.strong.rgb() for shades in self.shades], np.uint32)[
            self.keys
        ]

    def _shades(self, colour: QColor) -> Shades:
        scheme, is_dark = self.scheme, self.scheme is theme.DARK
        tint = (0.3 if is_dark else 0.42) if self.on_scale else (0.24 if is_dark else 0.16)
        # The ends of the scale are too close to one ground or the other.
        firm = theme.mixed(colour, scheme.muted, 0.22) if self.on_scale else colour
        edge = theme.mixed(scheme.ground, firm, 0.7 if self.on_scale else 0.58 if is_dark else 0.45)
        fill = theme.mixed(scheme.ground, colour, tint)
        return Shades(colour, fill, firm, edge, theme.mixed(edge, firm, 0.55))
