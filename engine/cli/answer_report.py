"""What `classify` prints."""

from typing import Any

from engine.cases.answer import Answer, plain_value
from engine.cases.changes import CaseChange
from engine.cases.parts import Line
from engine.cli.reports import Report
from engine.phrases import rate_text

KEYS = "prediction", "probabilities", "values", "path", "notes"


def answer_report(line: Line, answer: Answer, routes: list[CaseChange] | None) -> Report:
    """`routes` is None unless a class was asked for."""
    fields = line.vocabulary.fields

    def facts() -> dict[str, Any]:
        found = {key: getattr(answer, key) for key in KEYS}
        if routes is not None:
            found["routes"] = [
                {fields[c].name: plain_value(fields[c], value) for c, value in route.values.items()}
                for route in routes
            ]
        return found

    by_share = sorted(answer.probabilities.items(), key=lambda item: -item[1])
    rivals = [f"{name} {rate_text(p)}" for name, p in by_share if p and name != answer.prediction]
    lines = [answer.caveat, answer.headline]
    lines += [f"Otherwise: {', '.join(rivals)}."] if len(rivals) > 1 else []
    lines += [f"Read as: {line.in_full()}"] if any(p.needs_name for p in line.parts) else []
    lines += [answer.explanation, answer.support, *answer.warnings, *answer.remarks]
    if routes is not None:
        changes = [f"Change {' and '.join(route.text.splitlines())}" for route in routes]
        lines += changes or ["No change leads to that answer, or it is this one already."]
    return Report(facts, list(filter(None, lines)))
