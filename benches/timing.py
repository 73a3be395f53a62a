"""Measures whole processes, and prints figures."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CERTES = ROOT / "target/release/certes"
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    """CPU time and memory include the process's children, such as solvers."""

    cpu: float
    clock: float
    megabytes: float
    output: str


def once(command: Command, folder: Path = ROOT) -> Cost:
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        started = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(child.pid, 0)
        clock, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        return Cost(usage.ru_utime + usage.ru_stime, clock, usage.ru_maxrss / 1024, output.read())


def median(command: Command, runs: int, folder: Path = ROOT) -> Cost:
    costs = [once(command, folder) for _ in range(runs)]
    cpu, clock, megabytes = (statistics.median(each) for each in zip(*((c.cpu, c.clock, c.megabytes) for c in costs)))
    return Cost(cpu, clock, megabytes, costs[0].output)


def certes(*arguments: str | Path, runs: int, verdicts: tuple[str, ...] = ("holds",)) -> Cost:
    cost = median([CERTES, *arguments, "--json"], runs)
    if json.loads(cost.output)["verdict"] not in verdicts:
        sys.exit(f"certes {' '.join(map(str, arguments))}: the verdict is not {' or '.join(verdicts)}")
    return cost


def saying(cost: Cost, *words: str) -> Cost:
    """Ends the script unless the run printed one of these, since the time of a wrong answer means nothing."""
    if not any(each in cost.output for each in words):
        sys.exit(f"expected {' or '.join(words)} in:\n{cost.output[-2000:]}")
    return cost


def seconds(amount: float) -> str:
    value, unit = next((amount * scale, unit) for scale, unit in ((1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns"))
                       if amount * scale >= 1 or unit == "ns")
    return f"{value:.{1 if value < 10 else 0}f} {unit}"


def table(*rows: Iterable[str]) -> str:
    head, *body = ([*row] for row in rows)
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *body))
