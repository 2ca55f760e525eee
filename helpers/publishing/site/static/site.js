addEventListener("DOMContentLoaded", () => {
  // What scrolls sideways must take the focus, or a keyboard could not scroll it.
  const watcher = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  const wide = "pre, .table-wrapper, .math-wrapper, .site-formula, .site-output";
  document.querySelectorAll(wide).forEach((element) => watcher.observe(element));

  // A link to a cell that waits for a pick leads to the prediction instead.
  function findTarget() {
    const waiting = document.querySelector(":target")?.closest("[data-after-pick][hidden]");
    const predictions = [...document.querySelectorAll("[data-prediction]")];
    const asking = predictions.find((each) => each.dataset.prediction === waiting?.dataset.afterPick);
    asking?.scrollIntoView({ block: "center" });
  }
  addEventListener("load", findTarget);
  addEventListener("hashchange", findTarget);
});
