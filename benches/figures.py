#!/usr/bin/env python3
"""Measures every figure of docs/performance.md, and prints its tables.

A peer that is not given by its path is shown with the times that the corpus records for it.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from invariants import code2inv, inferred_logika
from lustre_table import lustre
from recordings import logs, monitors, recordings
from requirement_tables import deadline_chains, fret_studies, mltlsat
from timer_tables import engines, timer_families, timer_peers, timers
from timing import ROOT, Cost, certes, median, once, saying, seconds, table

Given = argparse.Namespace


def criterion(bench: str) -> dict[str, float]:
    """The seconds that each case of a benchmark takes."""
    command = ["cargo", "bench", "--quiet", "-p", "certes-benches", "--bench", bench, "--", "--output-format=bencher"]
    output = subprocess.check_output(command, cwd=ROOT, text=True)
    found = re.findall(r"^test (.*?) \.\.\. .*?bench: +([\d,]+) ns", output, re.MULTILINE | re.DOTALL)
    return {name: int(time.replace(",", "")) / 1e9 for name, time in found}


def cases(given: Given, index: str) -> tuple[Path, list[dict[str, Any]]]:
    path: Path = given.corpus / index
    return path.parent, json.loads(path.read_text("utf-8"))


def peer(name: str, path: Path | None) -> str:
    return name if path else f"{name}, as recorded"


def long_log() -> Cost:
    rng = random.Random(1)
    rows = "".join(",".join(rng.choices("01", k=10)) + "\n" for _ in range(100_000))
    with tempfile.TemporaryDirectory() as folder:
        log, requirements = Path(folder, "log.csv"), Path(folder, "log.req")
        with log.open("w", encoding="utf-8") as file:
            file.writelines([",".join(f"s{n}" for n in range(10)) + "\n", *[rows] * 100])
        requirements.write_text("".join(f"R{n}: G(s{n} -> F[0,100] s{(n + 1) % 10})\n" for n in range(10)), "utf-8")
        return certes("eval", "--trace", log, "--requirements", requirements, "--grant-open", runs=3)


def traces(_: Given) -> str:
    found, log = criterion("weakening"), long_log()
    short, long, narrow, wide = (found[f"trace/{n}"] for n in ("steps/1000000", "steps/10000000", "width/10", "width/1000000"))
    return table(
        ("Job", "Time", "Beside"),
        ("weaken `G(p -> F(q & F[0,5] r))` on a lasso of 10^6 steps", seconds(short), ""),
        ("the same on 10^7 steps", seconds(long), f"{long / short:.1f} times 10^6 steps"),
        ("an interval of width 10^6, on 10^7 steps", seconds(wide), f"width 10: {seconds(narrow)}"),
        ("`eval` of ten requirements on a CSV log of 10^7 rows", f"{seconds(log.cpu)}, {log.megabytes:.0f} MB",
         "its ten signals are 25 MB of bits"),
        ("weaken on [a model](../benches/models/conveyor.smv) of 502,500 states", seconds(found["conveyor/auto"]),
         f"the explicit engine, with no cone of influence: {seconds(found['conveyor/explicit'])}"),
    )


def weakening(given: Given) -> str:
    rows = [["Model", "Certes", peer("CEGIW", given.cegiw), "Ratio"]]
    folder, listed = cases(given, "smv/weaken.json")
    for case in [each for each in listed if each.get("cegiw_cpu_s")] + cases(given, "smv/weaken-large.json")[1]:
        job, path = ["--model", folder / case["model"], "--mtl", case["mtl"]], ",".join(map(str, case["path"]))
        ours = saying(certes("weaken", *job, "--path", path, runs=21, verdicts=("holds", "refuted")), case["outcome"]).cpu
        theirs = case.get("cegiw_cpu_s")
        if theirs and given.cegiw:
            command = [given.cegiw / ".venv/bin/python", "-m", "src.iterative_weaken", *job, "--de-bruijn", path]
            theirs = saying(median(command, 3, given.cegiw), "Total time").cpu
        name = f"{case['note'] if theirs else 'a token bus of 2.6·10^14 states'}: {case['outcome']}"
        rows.append([name, seconds(ours), *((seconds(theirs), f"{theirs / ours:.0f}") if theirs else ("", ""))])
    return table(*rows)


def summary(name: str, pairs: dict[str, tuple[float, float]], *more: list[str]) -> str:
    ours, theirs = zip(*pairs.values())
    worst = max(pairs, key=lambda file: pairs[file][0] - pairs[file][1])
    return table(
        ("", "Certes", name),
        (f"{len(pairs)} files, in total", seconds(sum(ours)), seconds(sum(theirs))),
        ("their median", seconds(statistics.median(ours)), seconds(statistics.median(theirs))),
        ("files on which it is the faster", str(sum(a < b for a, b in pairs.values())), str(sum(a > b for a, b in pairs.values()))),
        (f"`{Path(worst).stem}`, where Certes loses most time", *map(seconds, pairs[worst])),
        *more,
    )


def smv(given: Given) -> str:
    (folder, listed), pairs = cases(given, "smv/expected.json"), {}
    for case in listed:
        file = folder / case["file"]
        theirs = saying(once([given.nusmv, file]), "This is NuSMV").cpu if given.nusmv else case["nusmv_cpu_s"]
        pairs[case["file"]] = (certes("check", file, "--allow-vacuous", runs=1, verdicts=("holds", "refuted", "unsupported")).cpu, theirs)
    return summary(peer("NuSMV", given.nusmv), pairs)


def tla(given: Given) -> str:
    (folder, listed), rows, ratios, gains = cases(given, "tla/bench.json"), [], [], []
    for case in listed:
        file, config = folder / case["file"], folder / case["config"]
        pairs = [[certes("check", file, "--config", config, "--jobs", jobs, runs=1) for jobs in "12"] for _ in range(5)]
        cpu, (theirs, memory) = statistics.median(one.cpu for one, _ in pairs), (case["tlc_cpu_s"], case["tlc_peak_mb"])
        if given.tlc:
            with tempfile.TemporaryDirectory() as states:
                tlc = ["java", "-XX:+UseParallelGC", "-cp", given.tlc, "tlc2.TLC", "-workers", "1", "-metadir", states]
                cost = saying(once([*tlc, "-config", config, file]), "No error has been found")
            theirs, memory = cost.cpu, cost.megabytes
        ratios.append(theirs / cpu)
        gains.append(statistics.median(one.clock / two.clock for one, two in pairs))
        rows.append([config.stem, f"{case['distinct_states']:,}", f"{seconds(cpu)}, {pairs[0][0].megabytes:.0f} MB",
                     f"{seconds(theirs)}, {memory:,.0f} MB", f"{ratios[-1]:.0f}", f"{gains[-1]:.2f}"])
    means = ["geometric mean", "", "", "", f"{statistics.geometric_mean(ratios):.0f}", f"{statistics.geometric_mean(gains):.2f}"]
    return table(("Model", "States", "Certes", peer("TLC", given.tlc), "Ratio", "Two jobs against one"), *rows, means)


def rust_models(_: Given) -> str:
    found = criterion("two_phase")
    rows = ([n, *(seconds(found[f"two_phase/{tool}/{n}"]) for tool in ("certes", "stateright"))] for n in "12")
    return table(("Threads", "Certes", "`stateright` 0.31"), *rows)


def programs(_: Given) -> str:
    bridge, sizes = criterion("smt_bridge"), criterion("vcgen")
    others = "; ".join(f"{name.split('/')[1]}: {seconds(time)}" for name, time in bridge.items() if "bridge" not in name)
    rows = [["a small query", seconds(bridge["small query/bridge"]), others]]
    proof = sizes.pop("proof/1000")
    rows.append(["conditions for 100, 1,000 and 10,000 branches", ", ".join(map(seconds, sizes.values())), ""])
    rows.append(["proof of 1,000 dependent branches", seconds(proof), ""])
    with tempfile.TemporaryDirectory() as folder:
        why3 = ["why3", "--config", f"{folder}/why3.conf"]
        once([*why3, "config", "detect"])
        for restated in sorted((ROOT / "benches/programs").glob("*.mlw")):
            ours = certes("verify", "--solver", "z3", f"examples/programs/{restated.stem}.sc", runs=21)
            theirs = saying(median([*why3, "prove", "--prover", "z3", restated], 5), "Valid")
            rows.append([f"`verify` on `{restated.stem}.sc`", seconds(ours.clock), f"Why3: {seconds(theirs.clock)}"])
    return table(("Job", "Time", "Beside"), *rows)


def heyvl(given: Given) -> str:
    (folder, listed), pairs = cases(given, "heyvl/expected.json"), {}
    hard: dict[str, list[str]] = {}
    for case in (each for each in listed if each["verdict"] != "unknown"):
        file, theirs = folder / case["file"], case["caesar_cpu_s"]
        ours = certes("verify", file, runs=3, verdicts=(case["verdict"], case.get("or") or case["verdict"])).cpu
        if theirs is not None:
            pairs[case["file"]] = (ours, median([given.caesar, "verify", file], 3).cpu if given.caesar else theirs)
        elif file.stem in ("brp3", "refute-brp5_bmc", "refute-rabin3_bmc"):
            hard.setdefault(file.stem, [f"`{file.stem}`", seconds(ours), "over 20 s, as recorded"])
    return summary(peer("Caesar", given.caesar), pairs, *hard.values())


def controllers(_: Given) -> str:
    notes = {"calibration": ", which has 2.6·10^10 states", "pump": "", "filter": ", with its Rust compiled and validated"}
    times = {name: certes("verify", f"examples/models/{name}.scan", runs=5).clock for name in notes}
    return table(("Controller", "Time"), *([f"`{name}.scan`{notes[name]}", seconds(times[name])] for name in notes))


def assurance(_: Given) -> str:
    found = {name: seconds(time) for name, time in criterion("assurance").items()}
    rows = ([f"10^{n}", *(found.get(f"assurance/{job}/{10**n}", "") for job in ("build", "judge", "baseline"))] for n in (4, 5, 6))
    return table(("Claims", "Build", "Judge", "Searching beneath each claim"), *rows)


# Each table, with the folder that it needs.
TABLES: dict[Callable[[Given], str], str | None] = {
    **dict.fromkeys([traces, logs, recordings, monitors, timer_families, rust_models, programs, controllers, assurance]),
    **dict.fromkeys([weakening, timers, timer_peers, engines, smv, tla, heyvl, inferred_logika], "corpus"),
    lustre: "kind2-benchmarks",
    deadline_chains: None,
    fret_studies: "fret",
    mltlsat: "mltlsat",
    code2inv: "code2inv",
}


def main() -> None:
    tables = {each.__name__: each for each in TABLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=tables, help="measure this table alone; may be repeated")
    parser.add_argument("--write", action="store_true", help="also put the tables into docs/performance.md")
    for name, what in [("corpus", "the folder of the corpus"), ("nusmv", "NuSMV's program"), ("tlc", "tla2tools.jar"),
                       ("c2po", "R2U2's compiler, c2po.py"), ("caesar", "Caesar's program"),
                       ("tchecker", "TChecker's tck-reach"), ("jkind", "JKind's program"),
                       ("kind2-benchmarks", "a checkout of Kind 2's benchmarks"),
                       ("fret", "a checkout of FRET"), ("mltlsat", "a checkout of mltlsat"),
                       ("code2inv", "a checkout of Code2Inv"),
                       ("cegiw", "CEGIW's checkout, with its .venv")]:
        parser.add_argument(f"--{name}", type=lambda path: Path(path).resolve(), metavar="PATH", help=what)
    given, page = parser.parse_args(), ROOT / "docs/performance.md"
    subprocess.run(["cargo", "build", "--quiet", "--release"], cwd=ROOT, check=True)
    for name in given.only or tables:
        needed = TABLES[tables[name]]
        if needed and not vars(given)[needed.replace("-", "_")]:
            print(f"{name}: left out, since it needs --{needed}\n")
            continue
        text = tables[name](given)
        print(f"{name}:\n{text}", flush=True)
        if given.write:
            before, mark, after = page.read_text("utf-8").partition(f"<!-- {name} -->\n")
            page.write_text(before + mark + text + re.sub(r"\A(\|.*\n)*", "", after), "utf-8")


if __name__ == "__main__":
    main()
