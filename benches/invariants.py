"""The tables on inferred invariants."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import CERTES, ROOT, once, seconds, table

C_VERIFIER = ROOT / "target/release/c_verifier"
UNSAFE = {26, 27, 31, 32, 61, 62, 72, 75, 106}


def code2inv(given: argparse.Namespace) -> str:
    """Spacer gets the same programs as Horn clauses, whose writing is not counted."""
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "certes-examples", "--bin", "c_verifier"], cwd=ROOT, check=True)
    return code2inv_with(C_VERIFIER, given.code2inv / "benchmarks/C_instances/c")


def code2inv_with(verifier: Path, folder: Path) -> str:
    runs: dict[str, list[tuple[bool, float]]] = {"`c_verifier`": [], "Spacer": []}
    with tempfile.TemporaryDirectory() as scratch:
        clauses = Path(scratch, "clauses.smt2")
        for file in sorted(folder.glob("[0-9]*.c")):
            clauses.write_text(once([verifier, "--chc", file]).output, "utf-8")
            ours, theirs = once([verifier, file]), once(["z3", "-T:10", clauses])
            for name, cost, words in (("`c_verifier`", ours, ("holds", "refuted")), ("Spacer", theirs, ("sat", "unsat"))):
                word = cost.output.partition("\n")[0]
                if word == words[int(file.stem) not in UNSAFE]:
                    sys.exit(f"{name} is wrong on {file}")
                runs[name].append((word in words, cost.clock))
    rows = ([name, f"{sum(is_decided for is_decided, _ in each)} of {len(each)}",
             *(seconds(summary([time for _, time in each])) for summary in (statistics.median, max, sum))] for name, each in runs.items())
    return table(("", "Decided", "Median", "Slowest", "In total"), *rows)


def without_invariants(text: str) -> str:
    """Takes out each `Invariant(…)` that opens a loop's body, with its `Modifies`."""
    while found := re.search(r"\{\s*(Invariant\s*\()", text):
        depth, end = 1, found.end()
        while depth:
            depth += {"(": 1, ")": -1}.get(text[end], 0)
            end += 1
        text = text[: found.start(1)] + text[end:]
    return text


def inferred_logika(given: argparse.Namespace) -> str:
    return inferred_logika_with(CERTES, given.corpus / "logika")


def inferred_logika_with(certes: Path, folder: Path) -> str:
    cases = [case for case in json.loads((folder / "expected.json").read_text("utf-8")) if case["verdict"] == "holds"]
    texts = [text for case in cases if re.search(r"\bwhile\b", text := (folder / case["file"]).read_text("utf-8"))]
    proved = 0
    with tempfile.TemporaryDirectory() as scratch:
        for text in texts:
            Path(scratch, "bare.sc").write_text(without_invariants(text), "utf-8")
            cost = once([certes, "verify", "--infer", "--json", Path(scratch, "bare.sc")])
            proved += json.loads(cost.output)["verdict"] == "holds"
    return table(("Programs with loops that hold", "Proved again"), (str(len(texts)), str(proved)))
