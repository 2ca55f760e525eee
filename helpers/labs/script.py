"""What a lab does in the browser: name its handles, and show a frame that was sent ahead."""

import base64
from collections.abc import Iterable

import ipywidgets

SCRIPT = """
// ipywidgets gives a handle no name, and has it announce its position among the stops, not its value.
const nameHandles = lab => lab.querySelectorAll(".widget-slider").forEach(slider => {
    const handle = slider.querySelector("[role=slider]");
    const sources = [["aria-label", ".widget-label"], ["aria-valuetext", ".widget-readout"]];
    for (const [attribute, source] of sources) {
        const text = slider.querySelector(source)?.textContent;
        if (handle && text && handle.getAttribute(attribute) !== text) {
            handle.setAttribute(attribute, text);
        }
    }
});
// `srcset` covers the kernel's picture without replacing it, so no order of messages leaves a stale one.
const showFrameAhead = lab => {
    const handles = [...lab.querySelectorAll("[role=slider]")];
    const positions = handles.map(handle => Number(handle.getAttribute("aria-valuenow"))).join();
    const picture = lab.querySelector(".widget-image"), frames = lab.querySelectorAll("[data-positions]");
    const fitting = [...frames].find(frame => frame.dataset.positions === positions);
    frames.forEach(frame => frame.hidden = frame !== fitting);
    lab.toggleAttribute("data-ahead", Boolean(fitting));
    if (!fitting) picture?.removeAttribute("srcset");
    else if (picture.srcset !== fitting.dataset.picture) picture.srcset = fitting.dataset.picture;
};
(function start(tries) {
    if (typeof element === "undefined" || !(element instanceof Element)) return;  // Only some editors give it.
    const lab = element.closest(".scaling-lab");
    if (!lab) return tries && setTimeout(start, 100, tries - 1);
    const changes = {subtree: true, childList: true, attributeFilter: ["aria-valuetext"]};
    new MutationObserver(() => { nameHandles(lab); showFrameAhead(lab); }).observe(lab, changes);
    nameHandles(lab);
})(300);
"""
STYLE_OF_FRAMES_AHEAD = ".scaling-lab[data-ahead] .scaling-read-out { display: none; }"


def script_widget() -> ipywidgets.Output:
    """An unseen widget that runs the script whenever the lab is shown, and is not saved."""
    data = {"application/javascript": SCRIPT}
    output = {"output_type": "display_data", "data": data, "metadata": {}}
    return ipywidgets.Output(outputs=(output,), layout={"display": "none"})


def frame_ahead(positions: Iterable[int], png: bytes, caption: str) -> str:
    """Hidden HTML that the script shows, with no wait for the kernel, at these slider positions."""
    picture = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    listed = ",".join(map(str, positions))
    return f'<div hidden data-positions="{listed}" data-picture="{picture}">{caption}</div>'
