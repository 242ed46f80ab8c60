"""Helpers for the tests of the page."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def opened(browser, url):
    """A page that must raise no error, and ask nothing of any other server."""
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on(
        "request",
        lambda request: (
            url.rstrip("/") in request.url
            or request.url.startswith("data:")
            or problems.append(request.url)
        ),
    )
    page.goto(url)
    yield page
    page.close()
    assert problems == []


def expect_risk(page, risk):
    expect(page.locator("#risk")).to_have_attribute("data-risk", re.compile(f"^{str(risk)[:12]}"))
    expect(page.locator("#risk")).to_be_visible()


def serious_violations(page):
    found = Axe().run(page).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"])
        for each in found
        if each["impact"] in ("serious", "critical")
    ]
