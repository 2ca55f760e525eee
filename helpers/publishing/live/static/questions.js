// Takes the picks of each .live-prediction, and answers each .live-question.
(() => {
  function onChoice(widget, choose) {
    const buttons = widget.querySelectorAll(".live-choices button");
    for (const button of buttons) {
      button.addEventListener("click", () => {
        buttons.forEach((each) => each.setAttribute("aria-pressed", each === button));
        choose(button.value);
      });
    }
  }

  function takePick(prediction) {
    onChoice(prediction, (letter) => {
      prediction.querySelector(".live-status").textContent = `You picked ${letter}. Now look.`;
      for (const part of document.querySelectorAll("[data-before-pick], [data-after-pick]")) {
        const { beforePick, afterPick } = part.dataset;
        if ((beforePick ?? afterPick) === prediction.dataset.prediction) part.hidden = !afterPick;
      }
    });
  }

  function answer(question) {
    const replies = [...question.querySelectorAll("template")];
    function reply(matches) {
      const found = replies.find((each) => matches(each.dataset.answer)) ?? replies.at(-1);
      question.querySelector(".live-reply").replaceChildren(found.content.cloneNode(true));
    }
    onChoice(question, (letter) => reply((known) => known === letter));
    question.addEventListener("submit", (event) => {
      event.preventDefault();
      const typed = question.querySelector("input").valueAsNumber;
      // A number exactly on the limit counts, whichever way the subtraction rounds.
      reply((known) => Math.abs(typed - known) <= question.dataset.tolerance * (1 + 1e-9));
    });
  }

  addEventListener("DOMContentLoaded", () => {
    document.querySelectorAll(".live-prediction").forEach(takePick);
    document.querySelectorAll(".live-question").forEach(answer);
  });
})();
