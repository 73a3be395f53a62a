"""Runs the integration tests of some crates as the whole workspace built them, where `cargo test -p` would build anew.

    run_tests_of.py FOLDER,FOLDER [ARGUMENT OF THE TESTS]...
"""

import json
import subprocess
import sys

from crates import ROOT


def main() -> None:
    folders, *arguments = sys.argv[1:]
    built = subprocess.check_output([ROOT / "scripts/test", "--no-run", "--test=main", "--message-format=json"], text=True)
    messages = map(json.loads, built.splitlines())
    programs = {each["target"]["src_path"]: each["executable"] for each in messages if each.get("executable")}
    for folder in (ROOT / "crates" / name for name in folders.split(",")):
        subprocess.run([programs[str(folder / "tests/main/main.rs")], "--quiet", *arguments], cwd=folder, check=True)


if __name__ == "__main__":
    main()
