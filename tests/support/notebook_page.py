"""A notebook open in JupyterLab, driven as a learner would drive it."""

import re

from playwright.sync_api import expect

PATIENCE = 90_000
BLOB = re.compile("^blob:")
expect.set_options(timeout=PATIENCE)
CURRENT = "window.jupyterapp.shell.currentWidget"


class NotebookPage:
    def __init__(self, page, url, path=None):
        self.page = page
        page.goto(f"{url}/lab/tree/{path}?reset" if path else url)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def _index(self, cell_id):
        index = self.page.evaluate(f"id => {CURRENT}.content.widgets.findIndex(c => c.model.id === id)", cell_id)
        assert index >= 0, f"no cell {cell_id}"
        return index

    def cell(self, cell_id):
        return self.page.locator(".jp-NotebookPanel:visible .jp-Cell").nth(self._index(cell_id))

    def type_into(self, cell_id, code):
        self.cell(cell_id).locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)

    def run(self, *cell_ids):
        for cell_id in cell_ids:
            self.page.evaluate(
                f"""async index => {{
                    {CURRENT}.content.deselectAll();
                    {CURRENT}.content.activeCellIndex = index;
                    await window.jupyterapp.commands.execute("notebook:run-cell");
                }}""",
                self._index(cell_id),
            )
        return self.cell(cell_ids[-1])

    def run_all(self):
        self.page.evaluate("async () => { await window.jupyterapp.commands.execute('notebook:run-all-cells'); }")

    def _sources(self):
        return dict(self.page.evaluate(f"{CURRENT}.content.widgets.map(c => [c.model.id, c.model.sharedModel.source])"))

    def id_of(self, source):
        """The id of the first cell with a line that starts like this."""
        return next(cell_id for cell_id, text in self._sources().items() if f"\n{source}" in f"\n{text}")

    def lab_named(self, name):
        """Run the first cell that shows a lab, after the answer cell of any function that it draws."""
        cell_id = self.id_of(f'labs.show("{name}"')
        if own := re.search(r'", (\w+)\)', self._sources()[cell_id]):
            self.run(self.id_of(f"def {own[1]}("))
        return self.lab(cell_id)

    def lab(self, cell_id):
        view = LabView(self.run(cell_id))
        view.picture.scroll_into_view_if_needed()
        return view

    def save(self):
        self.page.evaluate(f"{CURRENT}.context.save()")

    def saved_text(self):
        return self.page.evaluate(
            f"async () => JSON.stringify(await window.jupyterapp.serviceManager.contents.get({CURRENT}.context.path))"
        )

    def restart(self):
        self.page.evaluate(f"{CURRENT}.sessionContext.restartKernel()")

    def shut_down(self):
        self.page.evaluate(f"{CURRENT}.sessionContext.shutdown()")


class LabView:
    def __init__(self, cell):
        self.cell = cell
        self.picture = cell.locator(".scaling-lab img")
        self.caption = cell.locator(".scaling-lab .scaling-read-out")
        self.handles = cell.locator(".noUi-handle, .ui-slider-handle")  # The second is ipywidgets 7's.
        expect(self.picture).to_have_attribute("src", BLOB)

    def pixels(self):
        return self.picture.evaluate(
            """async image => {
                // The kernel's picture may arrive just then, which cancels the decoding.
                await image.decode().catch(() => image.decode());
                const canvas = Object.assign(document.createElement("canvas"), {width: 900, height: 450});
                canvas.getContext("2d").drawImage(image, 0, 0);
                return canvas.toDataURL();
            }"""
        )

    def press(self, slider, key):
        """Press a key on a slider and wait for the next picture."""
        before = self.picture.get_attribute("src")
        self.handles.nth(slider).press(key)
        expect(self.picture).not_to_have_attribute("src", before)

    def burst(self, slider, key, count):
        """Step a slider many times, faster than any picture can come back."""
        self.handles.nth(slider).evaluate(
            """(handle, [key, count]) => {
                for (let i = 0; i < count; i++) handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
            }""",
            [key, count],
        )
