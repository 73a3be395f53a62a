"""What the workspace's scripts need to know of its published crates."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Crate:
    name: str
    version: str
    description: str
    rust_version: str
    folder: Path
    is_library: bool
    runs_unit_tests: bool
    features: tuple[str, ...]
    # Each crate of ours that it depends on, by its folder's name, and whether only behind a feature.
    uses: dict[str, bool]


def cargo(*arguments: str | Path, folder: Path = ROOT) -> str:
    """Runs Cargo, and ends the script if it fails."""
    done = subprocess.run(["cargo", *arguments], cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"failed in {folder}: cargo {' '.join(map(str, arguments))}")
    return done.stdout


def metadata() -> dict[str, object]:
    found: dict[str, object] = json.loads(cargo("metadata", "--no-deps", "--format-version=1"))
    return found


def target_folder() -> Path:
    return Path(str(metadata()["target_directory"]))


def published() -> list[Crate]:
    packages = metadata()["packages"]
    assert isinstance(packages, list)
    return [
        Crate(
            name=package["name"],
            version=package["version"],
            description=package["description"],
            rust_version=package["rust_version"],
            folder=Path(package["manifest_path"]).parent,
            is_library=any("lib" in target["kind"] for target in package["targets"]),
            runs_unit_tests=any(target["test"] and target["kind"] != ["test"] for target in package["targets"]),
            features=tuple(feature for feature in package["features"] if feature != "default"),
            uses={
                Path(dependency["path"]).name: dependency["optional"]
                for dependency in package["dependencies"]
                if "path" in dependency and dependency["kind"] is None
            },
        )
        for package in packages
        if package["publish"] != []
    ]


def settle(files: dict[Path, str], advice: str) -> None:
    """With `--write`, writes the files. Otherwise fails unless they are as given."""
    stale = [path for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text]
    if "--write" in sys.argv:
        for path in stale:
            path.write_text(files[path], "utf-8")
    elif stale:
        sys.exit(f"out of date: {', '.join(str(path.relative_to(ROOT)) for path in stale)}\n{advice}")
