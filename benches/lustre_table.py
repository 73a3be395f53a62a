"""The table about Lustre, on the FMCAD08 files of Kind 2's benchmarks."""

import argparse
import json
import random
import statistics
import sys
import tempfile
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


def is_certified(file: Path) -> bool:
    """Whether a second solver accepts a certificate that the file's property holds."""
    with tempfile.TemporaryDirectory() as folder:
        cost = once([CERTES, "check", file, "--certificate", f"{folder}/proof.smt2", "--cross-check", "--timeout=60", "--json"])
    return all(claim.get("certificate", {}).get("accepted_by") for claim in json.loads(cost.output)["claims"])


def settled(answers: dict[Path, Answer], expected: dict[Path, str], jkind: Path | None) -> dict[Path, str]:
    """Some files have been mended since they were listed, so a list gives way to JKind or to a certificate."""
    right = dict(expected)
    for file, (verdict, _) in answers.items():
        if verdict not in (None, expected[file]):
            second = jkinds(jkind, file)[0] if jkind else None
            right[file] = second or ("holds" if verdict == "holds" and is_certified(file) else expected[file])
            print(f"{file.stem}: listed as {expected[file]}, Certes says {verdict}, JKind {second}", file=sys.stderr)
    return right


def row(name: str, answers: dict[Path, Answer], expected: dict[Path, str]) -> list[str]:
    undecided = [file.stem for file, (verdict, _) in answers.items() if verdict is None]
    print(f"{name}: undecided are {', '.join(undecided) or 'none'}", file=sys.stderr)
    wrong = sum(verdict not in (None, expected[file]) for file, (verdict, _) in answers.items())
    decided, costs = sum(verdict is not None for verdict, _ in answers.values()), [cost for _, cost in answers.values()]
    median = statistics.median(cost.clock for cost in costs)
    return [name, str(len(answers)), str(decided), str(wrong), seconds(sum(cost.cpu for cost in costs)), seconds(median)]


def lustre(given: argparse.Namespace) -> str:
    expected = listed(given.kind2_benchmarks)
    answers = {file: ours(file) for file in expected}
    expected = settled(answers, expected, given.jkind)
    rows = [["Checker", "Files", "Decided", "Wrong", "CPU time in all", "Median by the clock"], row("Certes", answers, expected)]
    if given.jkind:
        sample = random.Random(1).sample(sorted(expected), SAMPLE)
        rows.append(row("Certes, on a random sample", {file: answers[file] for file in sample}, expected))
        rows.append(row("JKind, on that sample", {file: jkinds(given.jkind, file) for file in sample}, expected))
    return table(*rows)
