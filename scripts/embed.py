"""Uses each crate as an outsider would: in projects outside the checkout.

It tests the last commit. Each README's example must compile against its package, and one from a git URL too.
"""

import argparse
import os
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

from crates import ROOT, Crate, cargo, published, target_folder

# Every crate is compiled many times here, and leaving out unwinding and assertions saves a fifth of that.
QUICKEST_BUILD = {"DEBUG": "false", "DEBUG_ASSERTIONS": "false", "OVERFLOW_CHECKS": "false", "PANIC": "abort"}


def check_readme(crate: Crate, folder: Path, source: list[str]) -> None:
    """The example has already run, as the doctest that the README is made from."""
    project = folder / f"uses-{crate.name}"
    cargo("new", "--quiet", "--vcs=none", project, folder=folder)
    cargo("add", "--quiet", crate.name, *source, folder=project)
    example = (crate.folder / "README.md").read_text("utf-8").split("```rust\n")[1].split("```")[0]
    (project / "src/main.rs").write_text(example, "utf-8")
    cargo("check", "--quiet", folder=project)


def run_command(folder: Path, source: list[str]) -> None:
    # An install from git takes the workspace's profile, which optimises some crates for the tests' sake.
    optimised = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["profile"]["dev"]["package"]
    unoptimised = [f"--config=profile.dev.package.{name}.opt-level=0" for name in optimised]
    cargo("install", "--quiet", "--debug", "--root", folder, *unoptimised, *source, folder=folder)
    job = ["weaken", "--model", ROOT / "examples/models/lift.smv", "--mtl", "G(call -> F[0,8] served)"]
    output = subprocess.run([folder / "bin/certes", *map(str, job)], capture_output=True, text=True, check=True).stdout
    if "[0,11] is the strongest bound" not in output:
        sys.exit(f"the installed command printed:\n{output}")


def unpack(crates: list[Crate], folder: Path) -> dict[str, Path]:
    """Packages every crate, and has projects under `folder` take them in place of a registry's."""
    cargo("package", "--quiet", "--no-verify", "--exclude-lockfile", *(f"--package={crate.name}" for crate in crates))
    places = {crate.name: folder / f"{crate.name}-{crate.version}" for crate in crates}
    for place in places.values():
        with tarfile.open(target_folder() / f"package/{place.name}.crate") as archive:
            archive.extractall(folder, filter="data")
    patches = "".join(f"{name} = {{ path = '{place}' }}\n" for name, place in places.items())
    (folder / ".cargo").mkdir()
    (folder / ".cargo/config.toml").write_text(f"[patch.crates-io]\n{patches}", "utf-8")
    return places


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--install", action="store_true", help="also install the command from git, which takes minutes")
    is_installed = parser.parse_args().install
    crates = published()
    libraries = [crate for crate in crates if crate.is_library]
    with tempfile.TemporaryDirectory() as by_git, tempfile.TemporaryDirectory() as by_package:
        places = unpack(crates, Path(by_package))
        os.environ["CARGO_TARGET_DIR"] = str(target_folder() / "embed")
        os.environ.update(CARGO_INCREMENTAL="0", RUSTFLAGS="-Dwarnings")
        os.environ.update({f"CARGO_PROFILE_DEV_{setting}": value for setting, value in QUICKEST_BUILD.items()})
        commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
        git = ["--git", ROOT.as_uri(), "--rev", commit]
        for crate in libraries:
            check_readme(crate, Path(by_package), ["--path", str(places[crate.name])])
        check_readme(libraries[0], Path(by_git), git)
        print(f"{len(libraries)} libraries compile from their packages, and one from git")
        if is_installed:
            run_command(Path(by_git), [*git, "certes"])
            print("the command works from git")


if __name__ == "__main__":
    main()
