"""Times reelay on the requirement of the `read and judge a log` benchmark, with its rows in memory."""

import random
import time

import reelay  # type: ignore[import-not-found]

ROWS = 1_000_000


def main() -> None:
    rng = random.Random(1)
    rows = [{"p": rng.random() < 0.25, "q": rng.random() < 0.02} for _ in range(ROWS)]
    monitor = reelay.discrete_timed_monitor(
        pattern="historically({q} implies once[0:100]({p}))", semantics="boolean", condense=True
    )
    started = time.process_time()
    for row in rows:
        monitor.update(row)
    print(f"{time.process_time() - started:.2f} s for {ROWS} steps")


if __name__ == "__main__":
    main()
