"""The table about Lustre, on the FMCAD08 files of Kind 2's benchmarks."""

import argparse
import json
import random
import statistics
import sys
from pathlib import Path

from timing import CERTES, Cost, once, seconds, table

PATIENCE = 10
SAMPLE = 100
# A verdict, or `None` for none, with what it cost.
Answer = tuple[str | None, Cost]


def listed(checkout: Path) -> dict[Path, str]:
    """Each file whose answer the repository lists, with that answer."""
    lists = {"holds": "flat-Valid", "refuted": "flat-Invalid"}
    answers = {name: verdict for verdict, file in lists.items()
               for name in (checkout / "Deprecated" / file).read_text("utf-8").split()}
    files = (file for kind in ("Bool", "Int", "Real_Int") for file in sorted((checkout / "FMCAD08" / kind).rglob("*.lus")))
    return {file: answers[file.stem] for file in files if file.stem in answers}


def ours(file: Path) -> Answer:
    cost = once([CERTES, "check", file, f"--timeout={PATIENCE}", "--json"])
    report = json.loads(cost.output)
    # The lists have a file's property as valid even where its assertions allow no run, so the claims are what is compared.
    verdicts = {claim["verdict"] for claim in report["claims"]}
    return "refuted" if "refuted" in verdicts else "holds" if verdicts == {"holds"} else None, cost


def jkinds(program: Path, file: Path) -> Answer:
    cost = once([program, "-solver", "z3", "-timeout", str(PATIENCE), file])
    summary = cost.output.partition("SUMMARY")[2]
    if "INVALID PROPERTIES" in summary:
        return "refuted", cost
    return "holds" if "VALID PROPERTIES" in summary and "UNKNOWN" not in summary else None, cost


def row(name: str, answers: dict[Path, Answer], expected: dict[Path, str]) -> list[str]:
    for file, (verdict, _) in answers.items():
        if verdict is None:
            print(f"{name}: {file.stem} is undecided", file=sys.stderr)
        elif verdict != expected[file]:
            sys.exit(f"{name}: {verdict} for {file}, against the list")
    decided, costs = sum(verdict is not None for verdict, _ in answers.values()), [cost for _, cost in answers.values()]
    median = statistics.median(cost.clock for cost in costs)
    return [name, str(len(answers)), str(decided), seconds(sum(cost.cpu for cost in costs)), seconds(median)]


def lustre(given: argparse.Namespace) -> str:
    expected = listed(given.kind2_benchmarks)
    answers = {file: ours(file) for file in expected}
    rows = [["Checker", "Files", "Decided", "CPU time in all", "Median by the clock"], row("Certes", answers, expected)]
    if given.jkind:
        sample = random.Random(1).sample(sorted(expected), SAMPLE)
        rows.append(row("Certes, on a random sample", {file: answers[file] for file in sample}, expected))
        rows.append(row("JKind, on that sample", {file: jkinds(given.jkind, file) for file in sample}, expected))
    return table(*rows)
