"""What `dtree findings` prints."""

from collections.abc import Iterator

from engine.cli.reports import Report, grid_lines
from engine.evaluate.verdict import Verdict
from engine.findings.findings import Findings
from engine.findings.profiles import class_rates_grid
from engine.phrases import rate_text


def findings_report(findings: Findings, verdict: Verdict | None) -> Report:
    def lines() -> Iterator[str]:
        yield findings.headline
        if findings.differences:
            yield from ["", "Those rows also differ from the rest:"]
            yield from (f"  {difference.sentence}" for difference in findings.differences)
        if findings.drivers:
            yield from ["", "What matters most:"]
            yield from (f"  {rate_text(d.importance):>4}  {d.sentence}" for d in findings.drivers)
        for profile in findings.profiles:
            yield from ["", f"{profile.name}: {profile.sentence}"]
            yield from (f"  {trait.sentence}" for trait in profile.traits)
        if findings.profiles:
            yield from ["", *grid_lines(class_rates_grid(findings.profiles))]
        if (actions := findings.actions).numbers:
            yield from ["", actions.sentence, *grid_lines(actions.grid), actions.remark]
        yield from ["", *([verdict.sentence] if verdict else []), *findings.assumptions]
        yield from findings.caveats

    return Report(findings.facts, lines())
