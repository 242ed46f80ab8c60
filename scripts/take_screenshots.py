"""Retake the README's two pictures. It needs `chromium` on the path."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

import cardiorisk as cr

IMAGES = Path(__file__).parents[1] / "docs" / "images"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# The opening, then the comparison, with the sections between them hidden.
EXCERPT = "section:not(#comparison), .blocks > :not(#table-ranking), footer, nav { display: none }"
PATIENT = {"age": "58"}
ANSWERS = {"sex": "male", "substernal": "yes", "exertional": "yes", "relieved_by_rest": "no"}


def main() -> None:
    command = [sys.executable, "-m", "cardiorisk", "serve", "--port", "0"]
    with sync_playwright() as driver, subprocess.Popen(command, stderr=subprocess.PIPE) as server:
        try:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            page = browser.new_page(viewport={"width": 1000, "height": 1320})
            page.set_content(cr.study().report)
            page.add_style_tag(content=EXCERPT)
            page.screenshot(path=IMAGES / "report.png")

            page.set_viewport_size({"width": 1160, "height": 1100})
            page.goto(re.search(r"http://\S+", server.stderr.readline().decode())[0])
            for name, value in PATIENT.items():
                page.fill(f"[name={name}]", value)
            for name, value in ANSWERS.items():
                page.select_option(f"[name={name}]", value)
            page.get_by_text("Angina criteria: two").wait_for()
            page.screenshot(path=IMAGES / "calculator.png")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
