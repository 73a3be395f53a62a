// The page reads without this script, which only scrolls and unfolds.

/** Opens each diagram at its violation. A folded one has no width until it is unfolded. */
function scrollToFocus(/** @type {ParentNode} */ within) {
  for (const waves of within.querySelectorAll(".waves")) {
    const focus = Number(waves.getAttribute("data-focus"));
    waves.scrollLeft = focus < waves.clientWidth / 4 ? 0 : focus - 20;
  }
}

/** Unfolds what a link points at. */
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  target?.closest("details")?.setAttribute("open", "");
  target?.scrollIntoView();
}

scrollToFocus(document);
for (const run of document.querySelectorAll("details.run:not([open])")) {
  run.addEventListener("toggle", () => {
    scrollToFocus(run);
  });
}
addEventListener("hashchange", reveal);
reveal();
