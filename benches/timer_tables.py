"""The tables about timers and the choice of an engine."""

import argparse
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from string import Template

from timing import CERTES, ROOT, Command, Cost, median, once, saying, seconds, table

Given = argparse.Namespace
# The seconds after which a search is given up.
PATIENCE = 20
PEERS_PATIENCE = 5


def weakenings(given: Given, unit: int) -> Iterator[tuple[str, str]]:
    """Each model of the corpus that has a unit, with each formula that is weakened on it."""
    listed = json.loads((given.corpus / "timers/cases.json").read_text("utf-8"))
    for arguments in (case["args"] for case in listed):
        if arguments[0] == "weaken" and f"unit={unit}" in arguments:
            yield arguments[2], arguments[-1]


def weaken(model: Path, formula: str, *more: str, runs: int) -> Cost:
    return median([CERTES, "weaken", "--model", model, "--mtl", formula, *more, "--json"], runs)


def bound(cost: Cost) -> int | None:
    found = json.loads(cost.output)["weakening"]
    return int(found["interval"][1]) if found["outcome"] == "weakened" else None


def timers(given: Given) -> str:
    rows = [["Model", "Weakened", "`unit = 10`", "`unit = 60000`", "Ratio", "Memory", "Bound"]]
    for model, formula in weakenings(given, 60000):
        small, large = (saying(weaken(given.corpus / "timers" / model, formula, f"--const=unit={unit}", runs=11), "weakened")
                        for unit in (10, 60000))
        trigger, operator = re.findall(r"^G\(\((.*?)\) -> ([FG])", formula)[0]
        rows.append([model, f"`{operator}` after `{trigger}`", seconds(small.cpu), seconds(large.cpu),
                     f"{large.cpu / small.cpu:.2f}", f"{large.megabytes:.0f} MB", f"{bound(large):,}"])
    return table(*rows)


def nusmv_computes(given: Given, model: Path, formula: str, unit: int, expected: int, folder: Path) -> str:
    start, goal = re.findall(r"^G\(\((.*)\) -> F\[0,1\] \((.*)\)\)$", formula)[0]
    text = model.read_text("utf-8").replace("unit := 1000", f"unit := {unit}")
    (folder / "compute.smv").write_text(f"{text}\nCOMPUTE MAX [{start}, {goal}]\n", "utf-8")
    # On the longest timers NuSMV overflows the usual stack.
    cost = once(["prlimit", f"--cpu={PEERS_PATIENCE}", "--stack=unlimited", given.nusmv, "-dcx", folder / "compute.smv"])
    if "-- the result" not in cost.output and cost.cpu > PEERS_PATIENCE / 2:
        return f"over {PEERS_PATIENCE} s"
    return seconds(saying(cost, f" is {expected}").cpu)


def tchecker_confirms(given: Given, model: Path, unit: int, expected: int, folder: Path) -> float:
    """It is asked both ways, and only its proof that the bound holds is timed."""
    restated = Template((ROOT / "benches/models" / model.with_suffix(".tck").name).read_text("utf-8"))
    limits = {"try": (30 if model.stem == "retry" else 5) * unit + 1, "slow": 7 * unit + 1}
    for limit, answer in ((expected - 1, "true"), (expected, "false")):
        (folder / "restated.tck").write_text(restated.substitute(limits, bound=limit), "utf-8")
        command = [given.tchecker, "-a", "covreach", "-l", "late", folder / "restated.tck"]
        cost = saying(median(command, 21), f"REACHABLE {answer}")
    return cost.cpu


def timer_peers(given: Given) -> str:
    rows = [["Model", "`unit`", "Certes", "NuSMV's `COMPUTE`", "TChecker, restated", "Certes against TChecker"]]
    with tempfile.TemporaryDirectory() as name:
        for model, formula in list(weakenings(given, 60000))[:2]:
            for unit in (10, 100, 60000):
                path, folder = given.corpus / "timers" / model, Path(name)
                ours = saying(weaken(path, formula, f"--const=unit={unit}", runs=21), "weakened")
                found = bound(ours) or 0
                nusmv = nusmv_computes(given, path, formula, unit, found, folder) if given.nusmv else ""
                theirs = tchecker_confirms(given, path, unit, found, folder) if given.tchecker else None
                rows.append([model, f"{unit:,}", seconds(ours.cpu), nusmv,
                             *((seconds(theirs), f"{ours.cpu / theirs:.1f}") if theirs else ("", ""))])
    return table(*rows)


TASK = """MODULE task(starts, least, most)
IVAR ready : boolean;
VAR busy : boolean; t : 0..most;
DEFINE ends := busy & (t = most | t >= least & ready);
ASSIGN
  init(busy) := FALSE; next(busy) := busy ? !ends : starts;
  init(t) := 0; next(t) := busy & !ends ? t + 1 : 0;
MODULE main
"""


def tasks(count: int, start: Callable[[int], str]) -> str:
    declared = (f"IVAR go{n} : boolean; VAR s{n} : task({start(n)}, {1000 * (n + 1)}, {1000 * (n + 3)});\n" for n in range(count))
    return TASK + "".join(declared) + f"DEFINE idle := {' & '.join(f'!s{n}.busy' for n in range(count))};\n"


# How each task starts, what is asked, and the bound for so many tasks.
FAMILIES: dict[str, tuple[Callable[[int], str], Callable[[int], str], Callable[[int], int]]] = {
    "one after another": (lambda n: f"s{n - 1}.ends" if n else "go0 & idle", lambda _: "G(!idle -> F[0,1] idle)",
                          lambda count: sum(1000 * (n + 3) + 1 for n in range(count))),
    "started together": (lambda _: "go0 & idle", lambda _: "G(!idle -> F[0,1] idle)", lambda count: 1000 * (count + 2) + 1),
    "each when it likes": (lambda n: f"go{n}", lambda count: "G F[0,1] !(" + " & ".join(f"s{n}.busy" for n in range(count)) + ")",
                           lambda _: 3001),
}


def timer_families(_: Given) -> str:
    counts = (2, 3, 4, 5, 6, 8, 10, 12)
    rows = [["Timers", *map(str, counts)]]
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "family.smv")
        for name, (start, formula, expected) in FAMILIES.items():
            cells = []
            for count in counts:
                model.write_text(tasks(count, start), "utf-8")
                cost = weaken(model, formula(count), f"--timeout={PATIENCE}", runs=1)
                if bound(cost) is None:
                    cells.append(f"over {PATIENCE} s")
                    break
                cells.append(seconds(saying(cost, f"[0,{expected(count)}] holds").cpu))
            rows.append([name, *cells, *[""] * (len(counts) - len(cells))])
    return table(*rows)


def suites(given: Given) -> Iterator[tuple[str, str, Path, Command]]:
    """Each case's suite, name, folder and arguments."""
    folder = given.corpus / "smv"
    for case in json.loads((folder / "expected.json").read_text("utf-8")):
        yield "smv", case["file"], folder, ["check", case["file"]]
    for case in json.loads((folder / "weaken.json").read_text("utf-8")):
        path = ",".join(map(str, case["path"]))
        yield "weaken", case["model"], folder, ["weaken", "--model", case["model"], "--mtl", case["mtl"], "--path", path]
    for case in json.loads((given.corpus / "timers/cases.json").read_text("utf-8")):
        yield "timers", case["name"].split()[0], given.corpus / "timers", case["args"]


def engines(given: Given) -> str:
    """By the clock. An engine that takes longer than `auto` is stopped there, since `auto` is not measured against it."""
    found: dict[str, list[tuple[Cost, Cost, str]]] = {}
    for suite, name, folder, arguments in suites(given):
        command = [CERTES, *arguments, "--json"]
        best = auto = once(command, folder)
        for engine in ("explicit", "timer", "bdd", "smt"):
            alone = once([*command, "--engine", engine, f"--timeout={auto.clock + 0.01:.3f}"], folder)
            report = json.loads(alone.output)
            # A model with no property only has its states counted, which not every engine does.
            is_done = report["stats"].get("complete") and (report["claims"] or "distinct_states" in report["stats"])
            if is_done and report["verdict"] == json.loads(auto.output)["verdict"]:
                best = min(best, alone, key=lambda cost: cost.clock)
        found.setdefault(suite, []).append((auto, best, Path(name).stem))
    rows = [["Suite", "Cases", "`auto`", "The best engine for each", "CPU time of `auto`", "Over three times the best and 20 ms"]]
    for suite, cases in found.items():
        totals = sum(auto.clock for auto, _, _ in cases), sum(best.clock for _, best, _ in cases)
        slow = [f"`{name}`: {seconds(auto.clock)} against {seconds(best.clock)}"
                for auto, best, name in cases if auto.clock > 3 * best.clock + 0.02]
        cpu = sum(auto.cpu for auto, _, _ in cases)
        rows.append([f"`{suite}`", str(len(cases)), *map(seconds, (*totals, cpu)), "; ".join(slow) or "none"])
    return table(*rows)
