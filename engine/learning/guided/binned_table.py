"""A sample as the guided search sees it: in an order of its own, and in bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.learning.dataset import Sample
from engine.learning.dependence.row_dependence import times_in
from engine.learning.guided.binning import Binned, binned
from engine.learning.guided.evidence import Evidence, evidence_of, without_main_effects
from engine.learning.guided.forest import Codes
from engine.learning.guided.period_noise import cut_only_at, without_period_noise
from engine.progress import Progress

MOST_CASES, MOST_CELLS, FEWEST_CASES = 100_000, 3_000_000, 5_000  # that choose the questions


@dataclass(frozen=True, eq=False)
class BinnedTable:
    """Its columns go by name, so that their order in the sheet changes nothing."""

    evidence: Evidence
    columns: list[Binned]
    positions: list[int]  # of each among the dataset's features

    @cached_property
    def codes(self) -> Codes:
        return np.array([column.codes for column in self.columns])


def binned_table(sample: Sample, rng: np.random.Generator, progress: Progress) -> BinnedTable:
    features, dependence = sample.dataset.features, sample.dataset.dependence
    most_cases = int(np.clip(MOST_CELLS / len(features), FEWEST_CASES, MOST_CASES))
    evidence, columns = evidence_of(sample, most_cases, rng), []
    times = times_in(dependence.calendar, evidence.rows) if dependence.calendar else None
    positions = sorted(range(len(features)), key=lambda position: features[position].name)
    for feature in (features[position] for position in positions):
        progress.check()
        column = binned(feature, evidence, rng)
        if times is not None and feature.name in dependence.passed_waves:
            column = cut_only_at(column, [])
        elif times is not None:
            column = without_period_noise(column, times, evidence)
        columns.append(column)
    if evidence.paired:
        evidence = without_main_effects(evidence, (column.codes for column in columns))
    return BinnedTable(evidence, columns, positions)
