"""Fuzzes targets, one after another: `python3 fuzz/run.py [--seconds N] [TARGET...]`.

Seeds come from `examples/` and `fuzz/seeds.txt`, and each dictionary from the short strings in the source of the
target's parser. A seed has other bytes as `<<hex 00 ff>>`. Inputs that were found, and those that fail, are kept in the work folder.
"""

import argparse
import hashlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LONGEST = 8192

# For each target: where its words are, and its seeds. `+` joins files of one name into an input.
TARGETS = {
    "formula": ("mtl-core lang-smv/src/parser", ""),
    "requirements": ("lang-requirements mtl-core", "req"),
    "traces": ("lasso/src/read", "csv jsonl"),
    "recordings": ("log/src/recording", "vcd"),
    "smv": ("lang-smv", "smv"),
    "lustre": ("lang-lustre", "lus"),
    "tla": ("lang-tla", "tla+cfg"),
    "logika": ("lang-logika", "sc"),
    "heyvl": ("lang-heyvl", "heyvl"),
    "scan": ("lang-scan", "scan+csv st"),
    "cases": ("assurance", "json toml+xml"),
    "replies": ("smt-bridge", ""),
    "smtlib": ("smt-bridge/src/parse smt-bridge/src/term", ""),
    "checkers": ("model-check/src/external lasso/src/read", ""),
}


def seeds(target: str, folders: list[Path]) -> Iterator[bytes]:
    for extensions in (kind.split("+") for kind in TARGETS[target][1].split()):
        for first in (file for folder in folders for file in folder.rglob(f"*.{extensions[0]}")):
            files = [first.with_suffix(f".{extension}") for extension in extensions]
            yield b"\f".join(file.read_bytes() for file in files if file.exists())
    _, *parts = re.split(r"^@@ (\w+)\n", (ROOT / "fuzz/seeds.txt").read_text(), flags=re.MULTILINE)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        if name == target:
            seed = text.replace("\n@@\n", "\n\f").encode()
            yield re.sub(rb"<<hex (.*?)>>\n?", lambda found: bytes.fromhex(found[1].decode()), seed)


def dictionary(target: str) -> str:
    words = {"\f", "2147483648", "9223372036854775807", "18446744073709551615", "é"}
    for folder in TARGETS[target][0].split():
        for file in (ROOT / "crates" / folder).rglob("*.rs"):
            strings = re.findall(r'"((?:[^"\\\n]|\\.)*)"', file.read_text())
            words.update(text.replace("\\\\", "\\") for text in strings if 0 < len(text) <= 24)
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word.encode()) + '"\n' for word in sorted(words))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=120, help="for each target")
    parser.add_argument("--seeds", type=Path, action="append", default=[], help="another folder of examples")
    parser.add_argument("--work", type=Path, default=ROOT / "fuzz/corpus")
    options = parser.parse_args()
    failed = []
    for target in options.targets or TARGETS:
        work = options.work.resolve() / target
        (work / "inputs").mkdir(parents=True, exist_ok=True)
        for seed in seeds(target, [ROOT / "examples", *options.seeds]):
            if len(seed) <= LONGEST:
                (work / "inputs" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
        (work / "words").write_text(dictionary(target))
        flags = [f"-dict={work}/words", f"-artifact_prefix={work}/", f"-max_len={LONGEST}", "-timeout=20"]
        command = ["cargo", "fuzz", "run", "--dev", "-s", "none", target, f"{work}/inputs", "--", *flags]
        if subprocess.run([*command, f"-max_total_time={options.seconds}"], cwd=ROOT, check=False).returncode:
            failed.append(target)
    print("Failed:", ", ".join(failed) or "none")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
