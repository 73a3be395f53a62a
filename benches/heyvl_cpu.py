"""Times `certes verify` on HeyVL files, beside times that were recorded for Caesar.

    benches/heyvl_cpu.py INDEX [CERTES]

INDEX is a JSON list of objects with `file` (relative to INDEX), `verdict`, and `caesar_cpu_s` or null. A time
is the median over three runs of the user and system time of the whole process, with its solvers.
"""

import json
import resource
import statistics
import subprocess
import sys
from pathlib import Path

RUNS = 3


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(certes: str, file: Path, verdicts: list[str]) -> float:
    before = children_seconds()
    output = subprocess.run([certes, "verify", "--json", file], capture_output=True, check=False).stdout
    if json.loads(output)["verdict"] not in verdicts:
        sys.exit(f"{file}: the verdict is not {' or '.join(verdicts)}")
    return children_seconds() - before


def main(index: str, certes: str = "target/release/certes") -> None:
    pairs: list[tuple[float, float]] = []
    for case in json.loads(Path(index).read_text(encoding="utf-8")):
        if case["verdict"] == "unknown":
            continue
        verdicts = [case[key] for key in ("verdict", "or") if case.get(key)]
        ours = statistics.median(seconds(certes, Path(index).parent / case["file"], verdicts) for _ in range(RUNS))
        theirs = case["caesar_cpu_s"]
        if theirs is not None:
            pairs.append((ours, theirs))
        if max(ours, theirs or 0) >= 0.15:
            print(f"{case['file']}: {ours:.3f} s, Caesar {theirs}")
    for name, summary in (("total", sum), ("median", statistics.median)):
        own, other = (summary([pair[side] for pair in pairs]) for side in (0, 1))
        print(f"{name} of {len(pairs)} files: {own:.3f} s, Caesar {other:.3f} s")
    print(f"slower than Caesar on {sum(own > other for own, other in pairs)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
