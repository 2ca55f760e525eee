"""A real JupyterLab on loopback, and Chromium to drive it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LAB = (sys.executable, "-m", "jupyterlab")


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def chromium_page(width=1200, height=900):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(90_000)
        yield page
        browser.close()


@contextmanager
def jupyter_lab(folder, command=LAB, theme="JupyterLab Light"):
    """Run `command` in `folder` with throwaway settings, and yield the server's address."""
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        server = {"ip": "127.0.0.1", "port": 0, "open_browser": False, "allow_root": True}
        lab = {
            "open_browser": False,
            "expose_app_in_browser": True,
            "news_url": None,
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "extension_manager": "readonly",
        }
        config = {"ServerApp": server, "LabApp": lab, "IdentityProvider": {"token": ""}}
        (home / "jupyter_server_config.json").write_text(json.dumps(config))
        for name, settings in {
            "apputils-extension/themes": {"theme": theme},
            # Keeps every cell in the page, so that a test can reach it without scrolling.
            "notebook-extension/tracker": {"windowingMode": "none"},
        }.items():
            path = home / "lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(settings))
        environment = {
            **os.environ,
            "JUPYTER_CONFIG_DIR": scratch,
            "JUPYTER_RUNTIME_DIR": scratch,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        }
        with (home / "log").open("w") as log:
            process = psutil.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            yield _address(home, process)
        finally:
            if process.poll() is None:
                for member in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                process.wait()


def _address(home, process):
    for _ in range(900):
        for path in home.glob("jpserver-*.json"):
            if "is running at" in (home / "log").read_text():
                return f"http://127.0.0.1:{json.loads(path.read_text())['port']}"
        if process.poll() is not None:
            break
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")
