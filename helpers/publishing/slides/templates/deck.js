// Shrink the text of each slide that holds too much, such as an instructor's long question.
function fitSlides() {
  const SMALLEST_PERCENT = 50;
  document.body.classList.add("measuring");
  for (const content of document.querySelectorAll(".content")) {
    const overflows = () =>
      content.scrollHeight > content.clientHeight + 1 ||
      content.scrollWidth > content.clientWidth + 1;
    for (let percent = 95; percent >= SMALLEST_PERCENT && overflows(); percent -= 5) {
      content.style.fontSize = `${percent}%`;
    }
  }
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
