"""Buttons that type a choice into its answer line, where the page is JupyterLab's.

A kernel cannot edit a cell from a widget, so a script types into the editor as the learner would.
It needs no kernel. Where scripts do not run or the page is another, the buttons stay hidden.
"""

import json
import secrets
from collections.abc import Iterable

SCRIPT = r"""
(function (rowId, question, newComment) {
  const isAnswer = line => new RegExp(`^\\s*${question}\\s*=`).test(line.textContent);
  const pause = () => new Promise(resume => setTimeout(resume, 50));

  async function choose(row, letter) {
    const say = text => { row.querySelector("[role=status]").textContent = text; };
    const answerLines = () =>
      [...row.closest(".jp-Notebook").querySelectorAll(".jp-CodeCell .cm-line")].filter(isAnswer);
    const wanted = `${question} = "${letter}"`;
    // JupyterLab builds an editor only once its cell is in view.
    row.closest(".jp-Cell").nextElementSibling?.scrollIntoView({block: "nearest"});
    for (let tries = 0; tries < 10 && !answerLines().length; tries++) await pause();
    if (answerLines().length > 1) {
      return say(`Nothing was changed, as several lines set ${question}. Keep only one.`);
    }
    const editor = answerLines()[0]?.closest(".cm-content");
    editor?.focus();
    await pause();
    const [line] = answerLines();
    if (!line || document.activeElement !== editor || !editor.contains(line)) {
      return say(`Nothing was changed. Type ${wanted} in the answer cell.`);
    }
    const comment = newComment || (line.textContent.match(/\s*#.*/)?.[0] ?? "");
    const indent = line.textContent.match(/^\s*/)[0];
    getSelection().selectAllChildren(line);
    document.execCommand("insertText", false, indent + wanted + comment);
    await pause();
    if (!answerLines()[0]?.textContent.includes(wanted)) {
      return say(`Type ${wanted} in the answer cell.`);
    }
    say("Typed in below. After a restart, Run All to confirm it.");
    if (document.activeElement === editor) {
      const run = {key: "Enter", code: "Enter", keyCode: 13, ctrlKey: true};
      editor.dispatchEvent(new KeyboardEvent("keydown", {...run, bubbles: true, cancelable: true}));
    }
  }

  // A cell may be off the page when its script runs, so the document listens for it.
  if (!document.querySelector(".jp-Notebook") || document.getElementById(`${rowId}-on`)) return;
  const style = Object.assign(document.createElement("style"), {id: `${rowId}-on`});
  style.textContent = `.jp-Notebook .${rowId} { display: flex !important; }`;
  document.head.append(style);
  document.addEventListener("click", event => {
    const button = event.target.closest?.(`.jp-Notebook .${rowId} button`);
    if (button) choose(button.parentElement, button.textContent);
  });
})"""
ROW_STYLE = "display:none;gap:0.5em;align-items:center;flex-wrap:wrap"
BUTTON = '<button class="jp-mod-styled jp-mod-accept" style="min-width:3.5em;cursor:pointer">'


def choice_buttons(question_id: str, letters: Iterable[str], comment: str = "") -> dict[str, str]:
    """The MIME bundle of a button for each letter. A `comment` replaces the line's own."""
    row_id = f"scaling-choices-{secrets.token_hex(6)}"
    buttons = "".join(f"{BUTTON}{letter}</button>" for letter in letters)
    row = f'Click your answer, or type it below: {buttons}<span role="status"></span>'
    arguments = json.dumps([row_id, question_id, comment and f"  # {comment}"])
    script = f"<script>{SCRIPT}(...{arguments})</script>"
    page = f'<div class="{row_id}" style="{ROW_STYLE}">{row}</div>{script}'
    return {"text/html": page, "text/plain": ""}
