"""A tree with what is known about it, and the words that head its slides, picture and report."""

from dataclasses import dataclass, field, replace

from engine.drawing.cards import Style, shows_rates
from engine.drawing.page_fitting import TreePage
from engine.drawing.typefaces import one_line
from engine.evaluate.evaluation import Evaluation
from engine.evaluate.verdict import Verdict, verdict_on
from engine.findings.findings import Findings, findings_of
from engine.learning.spec import TreeSpec
from engine.learning.study import Study
from engine.messages import say
from engine.model.conditions import rule_of, rule_text
from engine.model.rule_names import column_in_rule
from engine.model.tree import Tree
from engine.model.tree_shape import ROOT
from engine.phrases import counted, listed, quoted
from engine.progress import Progress
from engine.segments.listing import Segments

NO_VERDICT = "Not tested on unseen rows: the test had not ended when this was made."
NO_ROWS = "Not tested on unseen rows here: this tree came without its rows."
MOST_NAMED_ON_THE_WAY = 8  # categories; the page before has them all


@dataclass(frozen=True, eq=False)
class Handout:
    tree: Tree
    study: Study | None = None
    verdict: Verdict | None = None
    style: Style = field(default_factory=Style)  # as on the screen
    spec: TreeSpec | None = None  # if not the study's
    headline: str = ""  # in place of the findings'
    later: Segments | None = None  # with a later file's figures
    findings: Findings | None = None

    def tested(self, progress: Progress) -> "Handout":
        """With its verdict, if it has the rows for one, and its findings."""
        tree, study = self.tree, self.study
        verdict = self.verdict or (verdict_on(study, progress) if study else None)
        spec = self.spec or (study.spec if study else TreeSpec())
        findings = findings_of(tree, spec, study, verdict, progress)
        if self.headline.strip():
            findings = replace(findings, own_headline=self.headline)
        return replace(self, verdict=verdict, findings=findings)

    @property
    def found(self) -> Findings:
        """Of one that is `tested`."""
        assert self.findings
        return self.findings

    @property
    def heading(self) -> str:
        """The finding, once there is one."""
        return one_line(self.findings.headline) if self.findings else self.title

    @property
    def warnings(self) -> list[str]:
        return [notice.text for notice in self.verdict.notices] if self.verdict else []

    @property
    def short_names(self) -> list[tuple[str, str]]:
        """The title and the whole heading of each column that it shows under another name."""
        tree = self.tree
        named = [tree.features[column] for column in tree.tested_columns]
        named += [each.field for each in self.found.differences]
        named += [trait.field for profile in self.found.profiles for trait in profile.traits]
        pairs = ((f.title, f.name) for f in (tree.target.field, *named) if f.shown_as)
        return list(dict.fromkeys(pairs))

    @property
    def evaluation(self) -> Evaluation | None:
        return self.verdict.evaluation_to_show if self.verdict else None

    @property
    def shows_levels(self) -> bool:
        """Whether it is about means or the rates of one class, rather than about its answers."""
        return not self.tree.target.choices or shows_rates(self.tree, self.style)

    @property
    def title(self) -> str:
        name = self.study.spec.name if self.study else ""
        title = f"Decision tree for {column_in_rule(self.tree.target.title)}"
        return one_line(f"{title}: {name}" if name else title)

    @property
    def source(self) -> str:
        if not self.study:
            return ""
        table = self.study.table
        sheet = table.origin.sheet if len(table.origin.sheets) > 1 else None
        own = table.name + (f", sheet {quoted(sheet)}" if sheet else "")
        return listed([own, *(each.name for each in table.source.additions)], most=4)

    @property
    def data_sentence(self) -> str:
        rows = counted(self.tree.root.rows, "training row")
        grounds = self.tree.grounds
        text = f"{rows} of {self.source}" if self.source else rows
        text = grounds.with_weight(text)  # first, as a long filter is cut short on a slide
        text += f", where {grounds.where}" if grounds.where else ""
        return one_line(f"{counted(self.tree.leaf_count, 'segment')}, from {text}.")

    @property
    def verdict_sentence(self) -> str:
        if self.verdict:
            return one_line(self.verdict.sentence)
        return NO_VERDICT if self.study else NO_ROWS

    def way_to(self, node: int) -> str:
        rule = rule_text(rule_of(self.tree.node(node)), MOST_NAMED_ON_THE_WAY)
        return "" if node == ROOT else one_line(f"The rows where {rule}.")

    def bearings(self, page: TreePage, noun: str) -> str:
        """Where one page of a tree stands among the others."""
        parts = [f"Continued from {noun} {page.comes_from}." if page.comes_from else ""]
        parts.append(self.way_to(int(page.scene.ids[0])))
        if others := page.shared_with:
            parts.append(say("handouts.other_branches", noun=noun, numbers=others).text)
        return " ".join(filter(None, parts))
