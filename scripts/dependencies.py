"""Checks which crates may use which, and that the core stays small."""

import argparse
import sys

from crates import Crate, cargo, published

# Any crate may also use `base`, and `assurance` behind a feature.
ALLOWED = {
    "base": "",
    "mtl-core": "",
    "smt-bridge": "",
    "assurance": "",
    "syntax": "",
    "log": "",
    "lasso": "mtl-core log?",
    "vcgen": "smt-bridge",
    "expectation": "vcgen smt-bridge",
    "model-check": "lasso mtl-core smt-bridge?",
    "controller": "vcgen model-check smt-bridge",
    "lang-heyvl": "syntax expectation",
    "lang-logika": "syntax vcgen",
    "lang-lustre": "syntax model-check",
    "lang-requirements": "syntax mtl-core model-check?",
    "lang-scan": "syntax controller",
    "lang-smv": "syntax model-check",
    "lang-tla": "syntax model-check",
    "report": "assurance syntax mtl-core lasso",
    "driver": "assurance syntax lasso model-check smt-bridge report lang-requirements"
    " vcgen? expectation? lang-heyvl? lang-logika? lang-lustre? lang-scan? lang-smv? lang-tla? log?",
    "lsp": "driver report",
    "cli": "driver report lsp",
}
CORE = ["mtl-core", "lasso", "assurance"]
PACKAGED = ["README.md", "LICENSE-MIT", "LICENSE-APACHE"]
MOST_OUTSIDE = 15
HEAVY = {"clap", "lalrpop-util", "pest", "smtlib-lowlevel", "rsmt2", "z3"}


def faults(crate: Crate) -> list[str]:
    folder = crate.folder.name
    lacking = [f"{folder} has no {name}" for name in PACKAGED if not (crate.folder / name).is_file()]
    # Libraries with no unit tests turn their harness off, which saves compiling each a second time.
    if not crate.runs_unit_tests and any("#[test]" in path.read_text("utf-8") for path in crate.folder.glob("src/**/*.rs")):
        lacking.append(f"{folder} has unit tests, so remove `test = false` from its manifest")
    allowed = [*ALLOWED[folder].split(), "base", "assurance?"]
    found = lacking + [
        f"{folder} may not use {used}{'' if optional else ' without a feature'}"
        for used, optional in crate.uses.items()
        if used not in allowed and not (optional and f"{used}?" in allowed)
    ]
    if folder in CORE:
        tree = cargo("tree", "--quiet", "-p", crate.name, "--edges=normal,build", "--prefix=none").splitlines()
        outside = {line.split()[0] for line in tree if not line.startswith("certes")}
        if len(outside) > MOST_OUTSIDE or outside & HEAVY:
            found.append(f"{folder} pulls in too much: {' '.join(sorted(outside))}")
    return found


def build_each_feature(crate: Crate) -> None:
    """`embed.py` builds the crate with its default features."""
    for feature in crate.features:
        # Clippy's own lints have seen all code already. It runs here since it denies warnings without a rebuild.
        alone = ["--no-default-features", f"--features={feature}"]
        cargo("clippy", "--quiet", "-p", crate.name, *alone, "--", "-Dwarnings", "-Aclippy::all")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", action="store_true", help="also build every feature alone, which takes minutes")
    builds_features = parser.parse_args().features
    crates = published()
    if found := [fault for crate in crates for fault in faults(crate)]:
        sys.exit("\n".join(found))
    if builds_features:
        for crate in crates:
            build_each_feature(crate)


if __name__ == "__main__":
    main()
