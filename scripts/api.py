"""Checks each library's public API against its listing in `api/`. `--write` updates the listings.

It reads the pages of `cargo doc --workspace --all-features --no-deps`, which must have been run. Once a crate is
released, its listing may gain items, and members of those that are non-exhaustive, but lose nothing.
"""

import html
import re
from pathlib import Path

from crates import ROOT, published, settle, target_folder

HEADERS = re.compile(
    r'<pre class="rust item-decl">(.*?)</pre>|<h[34] class="code-header">(.*?)</h[34]>|<dt id="reexport[^>]*>(.*?)</dt>'
    r'|<h2 id="([a-z-]+)"',
    re.DOTALL,
)
# The compiler adds and renames other automatic traits between versions.
PROMISED = re.compile(r" (Send|Sync) for ")


def plain(markup: str) -> str:
    markup = re.sub(r"<summary.*?</summary>", "", markup, flags=re.DOTALL).replace("<div", " <div")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def lines(page: Path) -> list[str]:
    """A page's declarations, without the methods of traits that it implements or what blanket rules give it."""
    section, found = "", []
    for match in HEADERS.finditer(page.read_text("utf-8")):
        section = match[4] or section
        text = plain(match[1] or match[2] or match[3] or "")
        if section == "synthetic-implementations":
            is_kept = bool(PROMISED.search(text))
        elif section in ("trait-implementations", "foreign-impls"):
            is_kept = text.startswith(("impl", "type")) and "StructuralPartialEq" not in text
        else:
            is_kept = section in ("", "implementations", "reexports")
        if text and is_kept:
            found.append(text)
    return found


def listing(pages: Path) -> str:
    found = {
        f"{'::'.join([*page.relative_to(pages).parts[:-1], page.stem.split('.')[-1]])}: {line}\n"
        for page in pages.rglob("*.html")
        for line in lines(page)
    }
    assert found, f"no documentation in {pages}"
    return "".join(sorted(found))


if __name__ == "__main__":
    docs = target_folder() / "doc"
    libraries = [crate for crate in published() if crate.is_library]
    wanted = {ROOT / f"api/{crate.folder.name}.txt": listing(docs / crate.name.replace("-", "_")) for crate in libraries}
    settle(wanted, "run `python3 scripts/api.py --write`, and see with `git diff` that nothing promised is lost")
