"""Checks that each library's README has the example with which its documentation opens. `--write` updates them."""

import re
import textwrap

from crates import Crate, published, settle


def example(crate: Crate) -> str:
    """The first doctest, as a whole program."""
    source = (crate.folder / "src/lib.rs").read_text("utf-8")
    docs = "\n".join(line[4:] for line in source.splitlines() if line.startswith("//!"))
    lines = docs.split("```")[1].splitlines()[1:]
    code = "\n".join(line.removeprefix("# ") for line in lines if not line.startswith("# Ok::<"))
    imports = re.match(r"(use [^;]*;\n+)*", code)
    assert imports
    head, body = code[: imports.end()], code[imports.end() :]
    body = textwrap.indent(body, "    ")
    return f"{head}fn main() -> Result<(), Box<dyn std::error::Error>> {{\n{body}\n    Ok(())\n}}\n"


def readme(crate: Crate) -> str:
    program = example(crate)
    solver = " The example needs z3 or cvc5 on `PATH`." if "Solver::" in program else ""
    features = f" Its optional features are {', '.join(f'`{each}`' for each in crate.features)}." * bool(crate.features)
    about = f"It is part of Certes, a set of libraries for building verifiers, and needs Rust {crate.rust_version}."
    return (
        f"# {crate.name}\n\n{crate.description}.\n\n"
        "It is in no registry. In a project beside a checkout named `certes`:\n\n"
        f"```sh\ncargo add {crate.name} --path ../certes/crates/{crate.folder.name}\n```\n\n```rust\n{program}```\n\n"
        f"{textwrap.fill(about + features + solver, 110)}\n\nLicensed under MIT or Apache-2.0, as you choose.\n"
    )


if __name__ == "__main__":
    wanted = {crate.folder / "README.md": readme(crate) for crate in published() if crate.is_library}
    settle(wanted, "run `python3 scripts/readmes.py --write`")
