"""A presentation: the finding, where to act, then the tree, its segments and the assumptions."""

from dataclasses import replace
from typing import IO, Any

from engine.drawing.page_fitting import PageFitter, TreePage, TreePart
from engine.drawing.scene import Box
from engine.errors import UserError
from engine.exports.handouts.deck import LEFT, RIGHT, SMALLEST, Deck, Words
from engine.exports.handouts.finding_slide import add_finding, brief_assumptions
from engine.exports.handouts.grids import TextGrid
from engine.exports.handouts.handout import Handout
from engine.exports.handouts.leaf_rows import MOST_ROWS, in_rows
from engine.exports.handouts.printed_curves import gains_curves, gains_sentence, profit_curves
from engine.exports.handouts.segment_grid import later_grid, segment_grid
from engine.exports.handouts.slide_chart import add_chart
from engine.exports.handouts.slide_frame import (
    BODY_TOP,
    add_slide,
    caption_of,
    caption_top,
    lead_of,
    numbered,
)
from engine.exports.handouts.slide_table import fitted_table
from engine.exports.handouts.tree_shapes import (
    Placed,
    SlideCards,
    TopCards,
    TreeShapes,
    colour_key,
    in_levels,
    slide_typefaces,
)
from engine.findings.findings import BASIS, PROFILES
from engine.findings.profiles import class_rates_grid
from engine.model.tree import Tree
from engine.progress import Progress
from engine.segments.listing import segments_of
from engine.segments.then_and_now import MOVED
from engine.segments.wording import (
    break_even_sentence,
    drift_sentences,
    overview_sentence,
    what_now_means,
)

MOST_LEAVES, MOST_TREE_SLIDES = 300, 3
CHART_LEFT, CHART_HEIGHT, GAP = 630, 360, 20


def write_slides(handout: Handout, stream: IO[bytes], progress: Progress) -> None:
    _refuse_too_large(handout.tree)
    handout, deck = handout.tested(progress), Deck(handout.title)
    add_finding(deck, handout)
    _add_profiles(deck, handout)
    _add_actions(deck, handout)
    _add_then_and_now(deck, handout)
    if not handout.tree.root.is_leaf:
        _add_tree(deck, handout, progress)
        _add_segments(deck, handout, progress)
    _add_basis(deck, handout)
    deck.file.save(stream)


def _refuse_too_large(tree: Tree) -> None:
    if (leaves := tree.leaf_count) > MOST_LEAVES:
        raise UserError(
            f"This tree has {leaves:,} leaves; slides take at most {MOST_LEAVES}. "
            "Prune it, or export a picture."
        )


def _add_table(deck: Deck, title: str, lead: str, grid: TextGrid, caption: list[Words]) -> None:
    """The table is named after the title."""
    table, pages = fitted_table(grid, caption_top(caption) - GAP / 2 - BODY_TOP)
    for number, rows in enumerate(pages, 1):
        slide = add_slide(deck, numbered(title, number, len(pages)), lead_of(lead), caption)
        table.add_to(slide, rows, title, BODY_TOP)


def _add_profiles(deck: Deck, handout: Handout) -> None:
    """On one slide if both tables fit there."""
    if not (profiles := handout.found.profiles):
        return
    rows = [[each.name, each.sentence, each.traits_text] for each in profiles]
    words = TextGrid(
        ["Class", "How common", "Against the other classes"], rows, frozenset(range(3))
    )
    rates, caption = TextGrid.of(class_rates_grid(profiles)), caption_of([handout.data_sentence])
    room = caption_top(caption) - 2 * GAP - BODY_TOP
    (upper, first), (lower, second) = (
        fitted_table(words, 0.6 * room),
        fitted_table(rates, 0.4 * room),
    )
    if len(first) == len(second) == 1:
        slide = add_slide(deck, PROFILES, [], caption)
        upper.add_to(slide, first[0], PROFILES, BODY_TOP - GAP)
        lower.add_to(slide, second[0], "Rates", BODY_TOP + GAP + upper.height(first[0]))
    else:
        _add_table(deck, PROFILES, "", words, caption)
        _add_table(deck, "The classes side by side", "", rates, caption)


def _add_actions(deck: Deck, handout: Handout) -> None:
    """With the profit or the gains beside them, if there is room; or else on the next slide."""
    actions, assumptions = handout.found.actions, brief_assumptions(handout.found)
    if not actions.numbers:
        return
    profit = profit_curves(handout, actions.segments)
    curves, grid = profit or gains_curves(handout, actions.segments), TextGrid.of(actions.grid)
    caption = caption_of([actions.remark, break_even_sentence(handout.tree), assumptions])
    bottom = caption_top(caption) - GAP / 2
    table, pages = fitted_table(grid, bottom - BODY_TOP, CHART_LEFT - GAP)
    if curves and len(pages) == 1:
        slide = add_slide(deck, actions.title, lead_of(actions.sentence), caption)
        table.add_to(slide, pages[0], actions.title, BODY_TOP)
        box = CHART_LEFT, BODY_TOP, RIGHT, min(bottom, BODY_TOP + CHART_HEIGHT)
        add_chart(slide, curves, box, SMALLEST)
        return
    _add_table(deck, actions.title, actions.sentence, grid, caption)
    if curves:
        lead = actions.sentence if profit else gains_sentence(actions.segments)
        slide = add_slide(deck, curves.title, lead_of(lead), caption_of([assumptions]))
        add_chart(slide, curves, (LEFT + 120, BODY_TOP, RIGHT - 120, bottom), 13, has_title=False)


def _add_then_and_now(deck: Deck, handout: Handout) -> None:
    if later := handout.later:
        first, *rest = drift_sentences(later)
        caption = caption_of([" ".join([*rest, MOVED]), *(each.text for each in later.notices[:3])])
        lead = f"{first} {what_now_means(later)}"
        _add_table(deck, "Does it still hold?", lead, later_grid(handout, later), caption)


def _tree_pages(
    handout: Handout, room: Box, first: int, progress: Progress
) -> list[tuple[TreePage, list[Placed]]]:
    """The whole tree on one slide or on a few; or else its top, as the segments tell the rest."""
    tree, extent = handout.tree, (room[2] - room[0], room[3] - room[1])
    style = replace(handout.style, sideways=None, merged=False)
    fitter = PageFitter(tree, style, slide_typefaces(), extent, progress)
    pages = fitter.pages(SlideCards, first)
    if len(pages) > 1 and tree.leaf_count <= MOST_ROWS:
        unwrapped = slide_typefaces(wrap_width=RIGHT)
        sideways = PageFitter(tree, replace(style, sideways=True), unwrapped, extent, progress)
        scene, zoom = sideways.fitted(TreePart.whole(tree), SlideCards)
        if rows := in_rows(scene, room):
            return [(TreePage(scene, zoom, first, None, {}, ()), rows)]
    if len(pages) > MOST_TREE_SLIDES and (top := fitter.first_page(TopCards, first)):
        pages = [top]
    return [(page, in_levels(page, room)) for page in pages]


def _add_tree(deck: Deck, handout: Handout, progress: Progress) -> None:
    caption = caption_of([handout.data_sentence, brief_assumptions(handout.found)])
    room = LEFT - 8, BODY_TOP - 6, RIGHT + 8, caption_top(caption) - 2
    first = len(deck.file.slides) + 1
    pages = _tree_pages(handout, room, first, progress)
    slides, links = list[Any](), []
    for page, placed in pages:
        progress.report("Making the slides", len(slides) / len(pages))
        title = numbered(handout.title, page.number - first + 1, len(pages))
        key = colour_key(page.scene)
        size = lead_of("".join(words.text for words in key))[0].size if key else 0
        key = [words._replace(size=size) for words in key]
        lead = lead_of(handout.bearings(page, "slide")) or key
        slides.append(add_slide(deck, title, lead, caption))
        cards = TreeShapes(slides[-1], page.scene, placed).cards
        shapes = dict(zip(page.scene.ids.tolist(), cards, strict=True))
        links += [(shapes[node], number) for node, number in page.goes_on.items()]
    for shape, number in links:
        shape.click_action.target_slide = slides[number - first]


def _add_segments(deck: Deck, handout: Handout, progress: Progress) -> None:
    segments = segments_of(handout.tree, handout.study, progress)
    grid, note = segment_grid(handout, segments, detailed=False)
    lead = overview_sentence(segments) if handout.shows_levels else ""
    _add_table(deck, "Segments", lead, grid, caption_of([note, handout.data_sentence]))


def _add_basis(deck: Deck, handout: Handout) -> None:
    """Only if there is more to say than the first slide has."""
    findings = handout.found
    rows = [["Warning", text] for text in handout.warnings]
    if rows or brief_assumptions(findings) != " ".join(findings.assumptions):
        rows += [["Assumption", text] for text in findings.assumptions]
    rows += [[title, name] for title, name in handout.short_names]
    if rows:
        rows = [["Data", handout.data_sentence], ["Test", handout.verdict_sentence], *rows]
        _add_table(deck, BASIS, "", TextGrid(["", "In full"], rows, frozenset([0, 1])), [])
