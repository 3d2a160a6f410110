"""The tree as a picture to keep: with a title, its legend and a caption, and no selection."""

from engine.drawing.page_fitting import PageFitter, TreePart
from engine.drawing.palette import LIGHT
from engine.drawing.shapes import Drawing
from engine.drawing.sheet import Sheet, Writing
from engine.drawing.typefaces import Typeface, Typefaces
from engine.errors import UserError
from engine.exports.handouts.handout import Handout
from engine.model.tree import Tree
from engine.progress import Progress

MOST_NODES = 5_000
WIDTH, HEIGHT, BORDER = 1280, 720, 32
TITLE_SIZE, CAPTION_SIZE = 20, 13
LEAST_TREE_HEIGHT = HEIGHT / 3  # however much the words take
LEAST_ZOOM = 0.4  # below this the picture takes the tree's own shape
ADVICE = (
    "Prune the tree, or in the window fold it or focus on a subtree, and export the part in view."
)


def refuse_too_many_nodes(tree: Tree, part: TreePart) -> None:
    nodes = 1 + int(tree.branch_count[list(part.opened)].sum()) - len(part.hidden)
    if nodes > MOST_NODES:
        raise UserError(
            f"A picture of {nodes:,} nodes could not be read; the most is {MOST_NODES:,}. {ADVICE}"
        )


def picture_of(
    handout: Handout, part: TreePart, progress: Progress, typeface: type[Typeface] = Typeface
) -> Drawing:
    """Fitted to 16:9, for text as `typeface` measures it."""
    refuse_too_many_nodes(handout.tree, part)
    sheet = _titled_sheet(handout, part, typeface)
    (width, height), key_height = sheet.room, sheet.text.note.line
    while True:  # again if the legend takes more lines than were left for it
        room = width, max(height - key_height, LEAST_TREE_HEIGHT)
        fitter = PageFitter(handout.tree, handout.style, sheet.text, room, progress)
        scene, zoom = fitter.fitted(part)
        if (needed := sheet.key(scene, width).height) <= key_height:
            return sheet.drawing(scene, zoom if zoom >= LEAST_ZOOM else 1.0, handout.title)
        key_height = needed


def _titled_sheet(handout: Handout, part: TreePart, typeface: type[Typeface]) -> Sheet:
    def written(words: str, face: Typeface, colour: str) -> list[Writing]:
        return [
            Writing(line, face, colour) for line in face.lines(words, WIDTH - 2 * BORDER) if line
        ]

    small = typeface(CAPTION_SIZE)
    heading = written(handout.heading, typeface(TITLE_SIZE, bold=True), LIGHT.text)
    if part.hidden or not part.opened >= TreePart.whole(handout.tree).opened:
        heading += written(f"Part of the tree. {handout.way_to(part.top)}", small, LIGHT.muted)
    caption = written(handout.verdict_sentence, small, LIGHT.text)
    caption += written(handout.data_sentence, small, LIGHT.muted)
    return Sheet(Typefaces(typeface, in_full=True), (WIDTH, HEIGHT), BORDER, heading, caption)
