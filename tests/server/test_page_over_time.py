"""The page of a time-to-event model."""

import pytest
from browsing import expect_risk, opened, serious_violations
from playwright.sync_api import expect


@pytest.fixture
def page(browser, hazard_server):
    yield from opened(browser, hazard_server.url)


def test_the_risk_follows_the_horizon_and_is_drawn_over_time(page, hazard_server):
    model, patient = hazard_server.model, {"age": 70}
    page.fill("[name=age]", "70")
    expect_risk(page, model.risk(patient))
    page.locator("#horizon").fill("2")
    expect_risk(page, model.at_horizon(2).risk(patient))
    expect(page.locator("h1")).to_contain_text("within 2 years")
    expect(page.locator("#course")).to_contain_text("within 10 years")
    points = page.locator("#curve").get_attribute("points").split()
    heights = [-float(each.split(",")[1]) for each in points]
    assert len(heights) > 10
    assert heights == sorted(heights)
    assert not serious_violations(page)
    page.locator("#horizon").fill("500")
    expect(page.locator("#answer")).to_be_hidden()
    expect(page.locator("#horizon-error")).to_contain_text("up to")
