"""What `dtree segments` prints."""

from collections.abc import Iterator

from engine.cli.reports import Facts, Report, grid_lines
from engine.results.grid import Grid, Medium
from engine.segments.columns import segments_grid
from engine.segments.listing import Segments
from engine.segments.wording import drift_sentences, overview_sentence


def segments_report(segments: Segments) -> Report:
    def facts() -> Facts:
        return {
            "focus": segments.tree.target.sought_name,
            "segments": list(segments_grid(segments, Medium.RECORDS).records()),
            **(segments.drift.facts() if segments.drift else {}),
        }

    def lines() -> Iterator[str]:
        yield overview_sentence(segments)
        yield from grid_lines(segments_grid(segments, Medium.COMMAND).without_blank_columns())
        yield from drift_sentences(segments)

    return Report(facts, lines())


def breakdown_report(grid: Grid) -> Report:
    def facts() -> Facts:
        return {"cells": list(grid.for_medium(Medium.RECORDS, (...,)).records())}

    return Report(facts, grid_lines(grid.for_medium(Medium.COMMAND, (...,))))
