"""Why the default tree is as large as it is."""

from engine.learning.recipes import asked_pruning
from engine.model.options import TreeOptions
from engine.model.tree import Tree
from engine.phrases import counted, quoted

GUIDED = "Two-way questions, chosen to hold on new rows"


def size_reason(tree: Tree, options: TreeOptions) -> str | None:
    """None where a stand-in's own reason says it all."""
    if tree.leaf_count == 1:
        return f"One leaf: {_cause_of_one_leaf(tree, options)}."
    if _is_stand_in(tree, options):
        is_resized = options.size and asked_pruning(options) is None
        return f"{tree.method.title}, at the size that you chose." if is_resized else None
    if asked_pruning(options) is not None:
        return f"{GUIDED}, and pruned as you asked."
    if options.size:
        return f"{GUIDED}, at the size that you chose."
    return f"{GUIDED}. More of them would add little, or only luck."


def _is_stand_in(tree: Tree, options: TreeOptions) -> bool:
    return tree.recipe.method != options.method


def _cause_of_one_leaf(tree: Tree, options: TreeOptions) -> str:
    if not tree.target.is_mixed(tree.root.weights):
        return f"every row has the same {quoted(tree.target.title)}"
    if options.max_depth == 0 or options.max_leaves == 1 or options.size == 1:
        return "that is the size that you chose"
    if options.size and tree.root.is_cut:
        return f"the next size of this tree has more than the {options.size} leaves that you chose"
    if tree.root.is_cut and (asked_pruning(options) or options.stop_on_holdout):
        return "the pruning that you chose cut every split"
    if tree.root.is_cut and tree.target.is_a_difference:
        return "no column tells who is moved more, beyond luck"
    if tree.root.is_cut or _is_stand_in(tree, options):
        return f"no column tells more about {quoted(tree.target.title)} than luck would"
    if options.min_leaf or options.min_split or options.min_gain:
        return "no split is within the limits that you set"
    least = counted(tree.recipe.min_leaf, "row")
    return f"no column divides the rows, by more than luck, into parts of at least {least}"
