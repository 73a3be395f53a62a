"""Times reelay on a CSV log, with its rows already in memory.

A log with a column `time_ns` goes to its dense monitor, and any other to its discrete one.
"""

import csv
import sys
import time

import reelay  # type: ignore[import-not-found]


def main() -> None:
    path, width = sys.argv[1:]
    with open(path, encoding="utf-8", newline="") as file:
        rows: list[dict[str, float]] = [
            {"p": row["p"] == "1", "q": row["q"] == "1"} | ({"time": float(row["time_ns"])} if "time_ns" in row else {})
            for row in csv.DictReader(file)
        ]
    pattern = f"historically({{q}} implies once[0:{width}]({{p}}))"
    if "time" in rows[0]:
        monitor = reelay.dense_timed_monitor(pattern=pattern, semantics="boolean")
    else:
        monitor = reelay.discrete_timed_monitor(pattern=pattern, semantics="boolean", condense=True)
    started = time.process_time()
    for row in rows:
        monitor.update(row)
    print(time.process_time() - started)


if __name__ == "__main__":
    main()
