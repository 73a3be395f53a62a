"""Checks the command's flags against `crates/cli/flags.txt`, each line of which is a promise.

`--write` adds the lines that are new, and never takes one away. It asks the command that the tests built.
"""

import re
import subprocess
import sys

from crates import ROOT, settle, target_folder

LISTING = ROOT / "crates/cli/flags.txt"
FLAGS = re.compile(r"^ {2,6}(?:-\w, )?(--[\w-]+(?: <\S+)?)(.*?)(?=^ {2,6}-|\Z)", re.MULTILINE | re.DOTALL)


def present() -> set[str]:
    command = target_folder() / "debug/certes"

    def usage(*words: str) -> str:
        return subprocess.check_output([command, *words, "-h"], text=True)

    found = set()
    for name in set(re.findall(r"^  ([a-z]+) ", usage(), re.MULTILINE)) - {"help"}:
        for flag, rest in FLAGS.findall(usage(name)):
            values = re.findall(r"\[possible values: (.*?)\]", " ".join(rest.split()))
            found |= {f"{name}: {flag}", *(f"{name}: {flag} = {value}" for each in values for value in each.split(", "))}
    return found


def main() -> None:
    flags = present()
    if lost := sorted(set(LISTING.read_text("utf-8").splitlines()) - flags):
        sys.exit("\n".join(["these were promised, and are gone or changed:", *lost]))
    listing = "".join(f"{line}\n" for line in sorted(flags))
    settle({LISTING: listing}, "if what is new is meant to stay for good, run `python3 scripts/flags.py --write`")


if __name__ == "__main__":
    main()
