"""A number column at a node: its distribution above the score of each cut."""

import math
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from dtree_gui.widgets.chart import Chart
from dtree_gui.widgets.layouts import vbox
from engine.data.field import CLOCK_UNITS, Kind
from engine.drawing.palette import class_colour
from engine.explain.cut_curve import CutCurve
from engine.model.split import Split
from engine.model.tree import Tree
from engine.results.plot import Axis, Ink, Plot, Series

TITLES = {
    "gini": "Gini gain",
    "squared-error": "Fall in variance",
    "poisson": "Fall in deviance",
    "effect": "Difference in effect",
}


class CutCharts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.curve: CutCurve | None = None
        self.distribution = Chart("Distribution", "This node's rows, by their value", 115)
        tip = "What each possible cut would gain. The dotted line is this split's."
        self.scores = Chart("Score at each cut", tip, 115)
        vbox(self.distribution, self.scores, on=self)

    def show_curve(self, tree: Tree, split: Split, curve: CutCurve | None) -> None:
        limits = (float(curve.edges[0]), float(curve.edges[-1])) if curve else (0, math.inf)
        self.curve = curve if math.isfinite(limits[1] - limits[0]) else None
        self.setVisible(self.curve is not None)
        if not (curve := self.curve):
            return
        across = Axis(limits=limits)
        if split.field.kind is Kind.DATE:
            has_time = split.field.has_time and limits[1] - limits[0] < 500_000
            field = replace(split.field, has_time=has_time)
            across = replace(across, show=lambda value: field.format(value)[11 * has_time :])
        elif split.field.percent_range or split.field.unit in CLOCK_UNITS:
            across = replace(across, show=split.field.figure)
        others = "others" if tree.classes else ""
        bars = [
            Series(curve.edges, rows, Ink.EDGE, others, "bars")
            if code is None
            else Series(
                curve.edges,
                rows,
                class_colour(code, tree.target.orange_class),
                tree.classes[code],
                "bars",
            )
            for code, rows in zip(curve.classes, curve.rows, strict=True)
        ]
        title = f"{TITLES.get(tree.recipe.criterion, 'Gain')} at each cut"
        heights = min(0.0, float(curve.gains.min())), max(0.0, float(curve.gains.max()) * 1.05)
        lines = [Series(curve.cuts, curve.gains, Ink.ACCENT)]
        if len(curve.cuts) < 40:
            lines.append(Series(curve.cuts, curve.gains, Ink.ACCENT, style="dots"))
        widest = (
            f"{curve.rows.sum(axis=0).max():,.0f}",
            tree.target.gain_text(max(map(abs, heights))) + "0",
        )
        room = max(widest, key=len)
        self.distribution.draw(Plot(bars, across, Axis("Rows", room=room), split.breaks))
        self.scores.draw(
            Plot(
                lines,
                replace(across, title=tree.features[split.column].title),
                Axis(title, limits=heights, room=room),
                split.breaks,
            )
        )
        self.scores.setVisible(not tree.method.tests_significance)  # which scores no single cuts
