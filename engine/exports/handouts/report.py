"""The report that a committee files, as blocks for a web page or a PDF. It holds no rows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Literal

from engine.browse.folding import most_telling_first
from engine.drawing.page_fitting import PageCards, PageFitter, TreePage, TreePart
from engine.errors import UserError
from engine.explain.hand_changes import changes_by_hand
from engine.exports.handouts.grids import TextGrid
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.printed_curves import (
    gains_curves,
    gains_sentence,
    profit_curves,
)
from engine.exports.handouts.report_facts import Facts, data_facts, settings_facts
from engine.exports.handouts.segment_grid import later_grid, segment_grid
from engine.exports.rule_lists import blanks_sentence
from engine.findings.findings import (
    ABOUT_DRIVERS,
    BASIS,
    DRIVERS,
    PROFILES,
    Findings,
)
from engine.findings.profiles import class_rates_grid
from engine.model.tree_shape import ROOT, Origin
from engine.progress import Progress
from engine.results.grid import Medium
from engine.results.plot import Bars, Plot
from engine.segments.listing import Segments, segments_of
from engine.segments.then_and_now import MOVED
from engine.segments.wording import (
    break_even_sentence,
    drift_sentences,
    payoff_sentence,
    what_now_means,
)

MOST_LEAVES_DRAWN, NODES_OF_THE_TOP, LEAST_ZOOM = 120, 24, 0.6


@dataclass(frozen=True)
class Prose:
    """A heading or a lead stays on the page of what follows it."""

    text: str
    kind: Literal["title", "heading", "warning", "lead", "body", "note"] = "body"


@dataclass(frozen=True)
class Exhibit:
    """A few words, with a small chart beside them."""

    heading: str
    words: str
    chart: Bars


Block = Prose | TextGrid | TreePage | Plot | Bars | Exhibit


def report_blocks(handout: Handout, fitters: list[PageFitter], progress: Progress) -> list[Block]:
    """The findings, and then the details. A section with nothing in it is left out."""
    handout = handout.tested(progress)
    segments, findings = segments_of(handout.tree, handout.study, progress), handout.found
    grid, note = segment_grid(handout, segments, detailed=True)
    blanks = "" if handout.tree.root.is_leaf else blanks_sentence(handout.tree)
    summary: dict[str, list[Block]] = {
        DRIVERS: list(_drivers(findings)),
        PROFILES: list(_profiles(findings)),
        BASIS: [Prose(sentence) for sentence in _basis(handout)],
        findings.actions.title: list(_actions(findings)),
        "Does it still hold?": list(_then_and_now(handout)),
    }
    details: dict[str, list[Block]] = {
        "The tree": list(_drawn(handout, fitters)),
        "All segments": [Prose(f"{note} {blanks}", "lead"), grid],
        "Payoff": list(_payoff(handout, segments)),
        "Gains": list(_gains(handout, findings)),
        "Mistakes": list(_mistakes(handout)),
        "Every column's importance": list(_importance(handout)),
        "Changes by hand": list(_changes(handout)),
        "The data and its preparation": [_facts(data_facts(handout))],
        "Settings": [_facts(settings_facts(handout))],
    }
    blocks: list[Block] = [
        Prose(f"{handout.title} · {date.today().isoformat()}", "note"),
        Prose(handout.heading, "title"),
        Prose(f"{findings.group_sentence} {findings.differences_sentence}".strip()),
        *(Prose(warning, "warning") for warning in handout.warnings),
    ]
    for heading, section in summary.items():
        blocks += [Prose(heading, "heading"), *section] if section else []
    for number, heading in enumerate([key for key in details if details[key]], 1):
        blocks += [Prose(f"{number}. {heading}", "heading"), *details[heading]]
    return [block for block in blocks if not isinstance(block, Prose) or block.text]


def _drivers(findings: Findings) -> Iterator[Block]:
    if findings.drivers:
        yield Prose(ABOUT_DRIVERS, "lead")
        yield from (Exhibit(each.heading, each.caption, each.chart) for each in findings.drivers)


def _profiles(findings: Findings) -> Iterator[Block]:
    if profiles := findings.profiles:
        yield _facts([(each.name, each.whole_text) for each in profiles])
        yield TextGrid.of(class_rates_grid(profiles))


def _actions(findings: Findings) -> Iterator[Block]:
    if (actions := findings.actions).numbers:
        yield Prose(f"{actions.sentence} {actions.remark}", "lead")
        yield TextGrid.of(actions.grid)


def _then_and_now(handout: Handout) -> Iterator[Block]:
    if later := handout.later:
        yield from (Prose(notice.text, "warning") for notice in later.notices)
        yield Prose(" ".join([what_now_means(later), *drift_sentences(later), MOVED]), "lead")
        yield later_grid(handout, later)


def _basis(handout: Handout) -> list[str]:
    caveat = handout.found.caveats
    tested = f"{handout.data_sentence} {handout.verdict_sentence}"
    return [tested, *filter(None, [" ".join(handout.found.assumptions)]), *caveat]


def _facts(facts: Facts) -> TextGrid:
    shown = [("", ""), *(fact for fact in facts if fact[1])]
    rows = [["" if name == before else name, text] for (before, _), (name, text) in pairwise(shown)]
    return TextGrid([], rows, frozenset([0, 1]))


def _drawn(handout: Handout, fitters: list[PageFitter]) -> Iterator[Block]:
    """By the first of the fitters that need the fewest pages."""
    tree, ways = handout.tree, []
    for fitter in fitters if tree.leaf_count <= MOST_LEAVES_DRAWN else []:
        with suppress(UserError):  # a condition fills more than a page
            ways.append(fitter.pages(PageCards))
    pages = min(ways, key=len) if ways else []
    for page in pages:
        if len(pages) > 1:
            bearings = handout.bearings(page, "part")
            yield Prose(f"Part {page.number} of {len(pages)}. {bearings}", "lead")
        yield page
    if pages:
        return
    opened = most_telling_first(tree, ROOT, NODES_OF_THE_TOP)
    if tree.child_count[opened].sum() <= MOST_LEAVES_DRAWN:
        scene, zoom = fitters[-1].fitted(TreePart(frozenset(opened)))
        if zoom >= LEAST_ZOOM:
            yield Prose(f"The top of a tree with {tree.leaf_count:,} leaves.", "lead")
            yield TreePage(scene, zoom, 1, None, {}, ())
            return
    yield Prose("This tree is too large to be drawn here.")


def _importance(handout: Handout) -> Iterator[Block]:
    """Unless the drivers have said it all."""
    findings = handout.found
    if findings.has_any and len(findings.importance.shares) > len(findings.drivers):
        yield Prose(findings.importance.meaning, "lead")
        yield findings.importance.bars(handout.tree)


def _mistakes(handout: Handout) -> Iterator[Block]:
    if not (test := handout.evaluation):
        return
    scores = test.scores
    yield Prose(f"Tested by {test.scheme}. {scores.summary().splitlines()[-1]}", "lead")
    yield TextGrid.of(scores.figures_grid())
    if not (confusion := scores.confusion_table()):
        return
    yield Prose(
        "Recall is the share of a class that the tree finds. "
        "Precision is how often it is right when it gives that answer.",
        "lead",
    )
    yield TextGrid.of(confusion.grid(Medium.REPORT), blank="–")
    if mistakes := confusion.commonest_mistakes():
        yield from (Prose("The commonest mistakes.", "lead"), TextGrid.of(mistakes))


def _gains(handout: Handout, findings: Findings) -> Iterator[Block]:
    segments = findings.actions.segments
    if findings.has_any and (curves := gains_curves(handout, segments)):
        yield from (Prose(gains_sentence(segments), "lead"), curves)


def _payoff(handout: Handout, segments: Segments) -> Iterator[Block]:
    if handout.tree.policy.payoffs:
        yield Prose(f"{payoff_sentence(segments)} {break_even_sentence(handout.tree)}", "lead")
        yield from filter(None, [profit_curves(handout, segments)])


def _changes(handout: Handout) -> Iterator[Block]:
    tree = handout.tree
    if handout.study:
        rows = [[str(n), c.text] for n, c in enumerate(changes_by_hand(handout.study), 1)]
        yield from [TextGrid(["#", "Change"], rows, frozenset([1]))] if rows else []
    elif tree.policy.answers or (tree.origin[tree.ids] == Origin.BY_HAND).any():
        yield Prose(
            "The picture marks what was set by hand. The list is in the project with the rows."
        )
