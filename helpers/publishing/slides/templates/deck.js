const SMALLEST_PERCENT = 50;

function shrinkToFit(box) {
  const overflows = () =>
    box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  for (let percent = 95; percent >= SMALLEST_PERCENT && overflows(); percent -= 5) {
    box.style.fontSize = `${percent}%`;
  }
}

// Wide listings shrink first, so that the text around them can keep its size.
function fitSlides() {
  document.body.classList.add("measuring");
  document.querySelectorAll(".content pre").forEach(shrinkToFit);
  document.querySelectorAll(".content").forEach(shrinkToFit);
  document.body.classList.remove("measuring");
}

// A presenter's remote sends Page Up and Page Down, which turn the slide even from a slider.
function leaveSlider(event) {
  if (!event.target.matches("input")) return;
  if (["PageUp", "PageDown", " ", "Escape"].includes(event.key)) event.target.blur();
  if (event.key === "Escape") event.stopPropagation();
}

// Space presses a focused button, and must not turn the slide as well.
const isForDeck = (event) => !(event.key === " " && event.target.matches(".sheet button"));

addEventListener("keydown", leaveSlider, { capture: true });
Reveal.on("slidechanged", () => document.activeElement.blur());
Reveal.on("ready", fitSlides);
Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0.01,
  maxScale: 4,
  center: false,
  controls: false,
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  scrollActivationWidth: null,
  keyboardCondition: isForDeck,
  plugins: window.RevealNotes ? [RevealNotes] : [],
});
