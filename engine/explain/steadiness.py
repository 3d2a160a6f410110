"""How steady a split is: which column wins when the node's rows are drawn again."""

from collections import Counter
from dataclasses import dataclass, replace

from engine.explain.candidates import NodeReport
from engine.learning.fitting import training_sample
from engine.learning.growers import grower_of
from engine.learning.study import Study
from engine.model.node import Node
from engine.phrases import counted, listed
from engine.progress import Progress

FEWEST_ROWS = 10
RIVALS_NAMED = 2


@dataclass(frozen=True)
class Steadiness:
    asked: str  # the column that the node splits on
    wins: dict[str, int]  # by column, the most first
    resamples: int
    titles: dict[str, str]  # by column

    def __str__(self) -> str:
        asked, own_wins = self.titles[self.asked], self.wins.get(self.asked, 0)
        times = counted(own_wins, "time")
        text = f"In {self.resamples} random samples of these rows, {asked} wins {times}"
        rivals = [(self.titles[name], n) for name, n in self.wins.items() if name != self.asked]
        parts = [f"{name} {wins}" for name, wins in rivals[:RIVALS_NAMED]]
        if rest := rivals[RIVALS_NAMED:]:
            parts.append(f"{rest[0][0] if len(rest) == 1 else 'others'} {sum(w for _, w in rest)}")
        return f"{listed([text, *parts])}."


def has_steadiness(node: Node) -> bool:
    """Not a leaf, nor a node of so few rows that a resample says nothing."""
    return not node.is_leaf and node.rows >= FEWEST_ROWS


def steadiness_of(study: Study, report: NodeReport, progress: Progress) -> Steadiness | None:
    node, node_rows = report.node, report.node_rows
    if not (has_steadiness(node) and node.split):
        return None
    sample = training_sample(study.table, study.fit)
    seed = study.fit.options.seed
    grower, recipe = grower_of(node.tree.method), replace(node.tree.recipe, max_depth=None)
    winners = Counter(grower.resampled_winners(sample, recipe, node_rows, seed, progress))
    wins = {sample.dataset.fields[c].name: count for c, count in winners.most_common() if c >= 0}
    titles = {field.name: field.title for field in node.tree.features}
    return Steadiness(node.split.field.name, wins, winners.total(), titles)
