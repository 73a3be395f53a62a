"""Checks each library's public API, and the command's flags, against the listings in `api/`.

A line of a listing is a promise. `--write` adds the lines that are new, and never takes one away.

It reads the pages of `cargo doc --workspace --all-features --no-deps` and asks the command that the tests built.
"""

import html
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from crates import ROOT, Crate, published, settle, target_folder

HEADERS = re.compile(
    r'<pre class="rust item-decl">(.*?)</pre>|<h[34] class="code-header">(.*?)</h[34]>|<dt id="reexport[^>]*>(.*?)</dt>'
    r'|<span id="(?:structfield|variant\.\w+\.field)[^>]*>.*?<code>(.*?)</code>|<h2 id="([a-z-]+)"',
    re.DOTALL,
)
# The compiler adds and renames other automatic traits between versions.
PROMISED = re.compile(r" (Send|Sync) for ")
FLAGS = re.compile(r"^ {2,6}(?:-\w, )?(--[\w-]+(?: <\S+)?)(.*?)(?=^ {2,6}-|\Z)", re.MULTILINE | re.DOTALL)
MEMBERS = ("", "implementations", "reexports", "variants", "fields", "provided-methods")


def plain(markup: str) -> str:
    markup = re.sub(r"<summary.*?</summary>", "", markup, flags=re.DOTALL).replace("<div", " <div")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).replace("ⓘ", "").split())


def fixed_part(declaration: str) -> str:
    """A declaration without a constant's value, or the members that may grow in number and have their own lines."""
    if re.match(r"pub const \w+:", declaration):
        return declaration.split(" = ")[0]
    if declaration.startswith("#[non_exhaustive]"):
        return declaration.split(" {")[0]
    return declaration.split(" // Provided method")[0]


def declarations(page: Path) -> Iterator[str]:
    """A page's items, without the methods of traits that it implements or what blanket rules give it."""
    section = ""
    for match in HEADERS.finditer(page.read_text("utf-8")):
        section = match[5] or section
        text = fixed_part(plain(match[1] or match[2] or match[3] or match[4] or ""))
        if section == "synthetic-implementations":
            is_kept = bool(PROMISED.search(text))
        elif section in ("trait-implementations", "foreign-impls"):
            is_kept = text.startswith(("impl", "type")) and "StructuralPartialEq" not in text
        else:
            is_kept = section in MEMBERS
        if text and is_kept:
            yield text


def library(crate: Crate, target: Path) -> set[str]:
    pages = target / "doc" / crate.name.replace("-", "_")
    found = {
        f"{'::'.join([*page.relative_to(pages).parts[:-1], page.stem.split('.')[-1]])}: {line}"
        for page in pages.rglob("*.html")
        for line in declarations(page)
    }
    assert found, f"no documentation in {pages}"
    return found | {f"feature: {feature}" for feature in crate.features}


def command(target: Path) -> set[str]:
    def usage(*words: str) -> str:
        return subprocess.check_output([target / "debug/certes", *words, "-h"], text=True)

    found = set()
    for name in set(re.findall(r"^  ([a-z]+) ", usage(), re.MULTILINE)) - {"help"}:
        for flag, rest in FLAGS.findall(usage(name)):
            values = re.findall(r"\[possible values: (.*?)\]", " ".join(rest.split()))
            found |= {f"{name}: {flag}", *(f"{name}: {flag} = {value}" for each in values for value in each.split(", "))}
    return found


def main() -> None:
    target, wanted, broken = target_folder(), {}, []
    for crate in published():
        path = ROOT / f"api/{crate.folder.name}.txt"
        present = library(crate, target) if crate.is_library else command(target)
        promised = set(path.read_text("utf-8").splitlines()) if path.exists() else set()
        broken += [f"{crate.name}: {line}" for line in sorted(promised - present)]
        wanted[path] = "".join(f"{line}\n" for line in sorted(present))
    if broken:
        sys.exit("\n".join(["these were promised, and are gone or changed:", *broken]))
    settle(wanted, "if what is new is meant to be public for good, run `python3 scripts/api.py --write`")


if __name__ == "__main__":
    main()
