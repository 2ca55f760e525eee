addEventListener("DOMContentLoaded", () => {
  // Sphinx gives the menu's captions a heading's role, but no level.
  for (const caption of document.querySelectorAll(".caption[role=heading]")) caption.ariaLevel = 2;

  // What scrolls sideways must take the focus, or a keyboard could not scroll it.
  const watcher = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  const wide = "pre, .table-wrapper, .math-wrapper, .site-formula, .site-output, .live-question";
  document.querySelectorAll(wide).forEach((element) => watcher.observe(element));

  // A link to a cell that waits for a pick leads to the prediction instead.
  function findTarget() {
    const waiting = document.querySelector(":target")?.closest("[data-after-pick][hidden]");
    if (!waiting) return;
    const asking = `[data-prediction="${CSS.escape(waiting.dataset.afterPick)}"]`;
    document.querySelector(asking).scrollIntoView({ block: "center" });
  }
  addEventListener("load", findTarget);
  addEventListener("hashchange", findTarget);
});
