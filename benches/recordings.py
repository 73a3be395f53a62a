"""The tables about logs, recordings and monitors."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import CERTES, ROOT, Cost, certes, median, once, saying, seconds, table

MILLION = 10**6


def with_packages(folder: str, *packages: str) -> list[str | Path]:
    """The start of a command line for a Python that has these packages."""
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", folder, *packages], check=True)
    return ["env", f"PYTHONPATH={folder}", sys.executable]


def reelay(log: Path, width: int) -> float:
    """Its time for `G(q -> O[0,width] p)`, in nanoseconds if the log has times and otherwise in steps."""
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [*with_packages(folder, "reelay"), ROOT / "benches/reelay_peer.py", log, str(width)]
        return statistics.median(float(once(command).output) for _ in range(3))


def write_steps(path: Path) -> Path:
    """A million rows with no times. A child's peak memory is at least this script's, so they are never all held."""
    rng = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        file.write("p,q\n1,0\n")
        file.writelines(f"{rng.random() < 0.25:d},{rng.random() < 0.02:d}\n" for _ in range(MILLION - 1))
    return path


def write_log(path: Path, rows: int, span: int, padding: int = 0) -> Path:
    """The same calls and answers at uneven times over `span` nanoseconds, as CSV or JSON Lines by the path's ending."""
    rng, step, note = random.Random(1), span // rows, "x" * padding
    with path.open("w", encoding="utf-8") as file:
        file.write("time_ns,p,q\n" if path.suffix == ".csv" else "")
        for row in range(rows):
            time = row * step + int(rng.random() * step)
            p, q = int(rng.random() < 0.25), int(rng.random() < 0.02 or row == rows - 1)
            extra = f',"note":"{note}"' if padding else ""
            file.write(f"{time},{p},{q}\n" if path.suffix == ".csv" else f'{{"time_ns":{time},"p":{p},"q":{q}{extra}}}\n')
    return path


def logs(_: argparse.Namespace) -> str:
    second, year, million = 10**9, 365 * 86_400 * 10**9, 10**6
    with tempfile.TemporaryDirectory() as folder:

        def weaken(name: str, rows: int, span: int, padding: int = 0) -> Cost:
            log = write_log(Path(folder, name), rows, span, padding)
            job: list[str | Path] = ["weaken", "--trace", log, "--time", "time_ns", "--mtl", "G(p -> F[0,1ns] q)"]
            return saying(certes(*job, runs=7), "weakened")

        short, long = weaken("a.csv", million, second), weaken("a.csv", million, year)
        tenfold, lines = weaken("a.csv", 10 * million, 10 * second), weaken("a.jsonl", 10 * million, 10 * second)
        plain, padded = weaken("a.jsonl", million, second), weaken("a.jsonl", million, second, padding=500)
        # A row every microsecond on average.
        log, steps = write_log(Path(folder, "a.csv"), million, second), write_steps(Path(folder, "steps.csv"))
        timed = certes("eval", "--trace", log, "--time", "time_ns", "--mtl", "G(q -> O[0,100us] p)", runs=7)
        counted = certes("eval", "--trace", steps, "--mtl", "G(q -> O[0,100] p)", runs=7)
        dense, discrete = reelay(log, 100_000), reelay(steps, 100)
    return table(
        ("Job", "Time", "Memory", "Beside"),
        ("weaken on a CSV of 10^6 rows that span a second", seconds(short.cpu), f"{short.megabytes:.0f} MB", ""),
        ("the same rows over a year", seconds(long.cpu), f"{long.megabytes:.0f} MB", f"{long.cpu / short.cpu:.2f} times a second's"),
        ("10^7 rows", seconds(tenfold.cpu), f"{tenfold.megabytes:.0f} MB", f"{tenfold.cpu / short.cpu:.1f} times 10^6 rows"),
        ("those as JSON Lines", seconds(lines.cpu), f"{lines.megabytes:.0f} MB", f"{lines.cpu / tenfold.cpu:.1f} times the CSV"),
        ("10^6 rows of JSON Lines with 500 MB of other text", seconds(padded.cpu), f"{padded.megabytes:.0f} MB",
         f"without it: {plain.megabytes:.0f} MB"),
        ("judge `G(q -> O[0,100us] p)` on the first CSV", seconds(timed.cpu), f"{timed.megabytes:.0f} MB",
         f"`reelay` in dense time: {seconds(dense)}, {dense / timed.cpu:.1f} times as long"),
        ("judge `G(q -> O[0,100] p)` on 10^6 rows with no times", seconds(counted.cpu), f"{counted.megabytes:.0f} MB",
         f"`reelay` in steps: {seconds(discrete)}, {discrete / counted.cpu:.1f} times as long"),
    )


def piped(steps: Path, repeats: int) -> Cost:
    """`certes monitor` on the rows of a file, so many times over. The cost includes that of `tail`."""
    script = '{ echo p,q; for _ in $(seq "$1"); do tail -n +2 "$2"; done; } | "$0" monitor --mtl "G(q -> O[0,100] p)"'
    return saying(median(["sh", "-c", script, CERTES, str(repeats), steps], 5 if repeats == 1 else 1), "holds")


def beside_r2u2(c2po: Path, body: str, folder: str) -> tuple[str, str, str]:
    spec, names, compiled = (Path(folder, name) for name in ("spec.c2po", "names.csv", "spec.bin"))
    spec.write_text(f"INPUT p,q: bool; {'PTSPEC' if 'O[' in body else 'FTSPEC'} {body};", "utf-8")
    names.write_text("# p,q\n0,0\n", "utf-8")
    subprocess.run([sys.executable, c2po, "--quiet", "--spec", spec, "--trace", names, "-o", compiled], check=True)
    command: list[str | Path] = ["cargo", "run", "--quiet", "--release", "--", body, compiled]
    ours, theirs = map(float, subprocess.check_output(command, cwd=ROOT / "benches/monitors", text=True).split())
    return f"a step of `G({body})`, in memory", f"{ours:.0f} ns", f"`r2u2_core`: {theirs:.0f} ns"


def monitors(given: argparse.Namespace) -> str:
    bodies = ["p -> F[0,100] q", "q -> O[0,100] p", "q -> (p U[5,200] G[0,3] p)"] if given.c2po else []
    with tempfile.TemporaryDirectory() as folder:
        steps = write_steps(Path(folder, "steps.csv"))
        short, long, theirs = piped(steps, 1), piped(steps, 100), reelay(steps, 100)
        return table(
            ("Job", "Certes", "Beside"),
            ("`certes monitor` on 10^6 rows of CSV, with `G(q -> O[0,100] p)`", f"{seconds(short.cpu)}, {short.megabytes:.0f} MB",
             f"`reelay`, with its rows in memory: {seconds(theirs)}"),
            ("the same on 10^8 rows", f"{seconds(long.cpu)}, {long.megabytes:.0f} MB", ""),
            *(beside_r2u2(given.c2po, body, folder) for body in bodies),
        )


def requests(path: Path, count: int) -> Cost:
    """Each request is answered after five others have been sent."""
    with path.open("w", encoding="utf-8") as file:
        file.write("time_ms,event,id\n")
        file.writelines(f"{2 * n},call,{n}\n" * (n < count) + f"{2 * n + 1},answer,{n - 5}\n" * (n >= 5) for n in range(count + 5))
    job: list[str | Path] = ["weaken", "--trace", path, "--time", "time_ms", "--events", "event", "--per", "id"]
    return saying(certes(*job, "--mtl", "G(event = call -> F[0,5ms] event = answer)", runs=1), "11000000")


def recordings(_: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as folder:
        peer, bag = [*with_packages(folder, "mcap", "mcap-ros2-support"), ROOT / "benches/mcap_peer.py"], Path(folder, "a.mcap")
        subprocess.run([*peer, "write", bag], check=True)
        job: list[str | Path] = ["weaken", "--trace", bag, "--mtl", "G({/stop.data} -> F[0,50ms] {/odometry.speed} < 0.1)"]
        ours, hashed = saying(median([CERTES, *job], 5), "weakened"), certes(*job, runs=5)
        theirs = saying(once([*peer, "read", bag]), str(json.loads(hashed.output)["weakening"]["nanoseconds"][1]))
        few, many = (requests(Path(folder, "a.csv"), count) for count in (MILLION // 10, MILLION))
        return table(
            ("Job", "Time", "Memory", "Beside"),
            (f"weaken on two signals of an MCAP of {bag.stat().st_size / 1e9:.1f} GB",
             seconds(ours.clock), f"{ours.megabytes:.0f} MB",
             f"`mcap-ros2-support`, on those two topics: {seconds(theirs.clock)}, {theirs.clock / ours.clock:.0f} times as long"),
            ("the same with `--json`, which has the file's SHA-256 hash", seconds(hashed.clock), f"{hashed.megabytes:.0f} MB",
             f"{theirs.clock / hashed.clock:.0f} times as long"),
            ("weaken `--per` 10^6 identifiers", seconds(many.clock), f"{many.megabytes:.0f} MB", f"10^5: {seconds(few.clock)}"),
        )
