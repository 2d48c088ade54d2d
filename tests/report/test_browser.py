"""The pages as Chromium lays them out."""

import html
from pathlib import Path

import pytest
from lxml import etree
from playwright.sync_api import sync_playwright
from report.summaries import analysis, awkward, long, validation

from playtype import validate
from playtype.api.study import Study
from playtype.report.page import analysis_figures, analysis_report, validation_report
from playtype.testbed.simulations import investigation

PAGES = {
    "nothing": lambda: analysis_report(analysis(1)),
    "awkward": lambda: analysis_report(analysis(2, awkward, simulated=True, unit=1e12)),
    "ten": lambda: analysis_report(analysis(10, long, labelled=False, simulated=True)),
    "capitals": lambda: analysis_report(analysis(3, lambda name: long(name).upper(), unit=1e-7)),
    "validation": lambda: validation_report(validation(4, long)),
    "many classes": lambda: validation_report(validation(9)),
}
FAULTS = """() => {
  document.querySelectorAll("details").forEach((part) => (part.open = true));
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push("the page is too wide");
  // A table can be scrolled on a screen, but not on paper.
  for (const table of matchMedia("print").matches ? document.querySelectorAll("table") : [])
    if (table.offsetWidth > table.parentNode.offsetWidth + 1)
      faults.push(`${table.closest("figure").id} is cut`);
  for (const svg of document.querySelectorAll("svg")) {
    const { width, height } = svg.viewBox.baseVal, name = svg.parentNode.id;
    if (!svg.querySelector("g :is(rect, circle, path)")) faults.push(`${name} is empty`);
    if (svg.getBoundingClientRect().width < 0.72 * width) faults.push(`${name} is too small to read`);
    const boxes = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBBox()]);
    boxes.forEach(([text, a], place) => {
      if (a.x < 0 || a.y < 0 || a.x + a.width > width || a.y + a.height > height)
        faults.push(`${name}: ${text} is clipped`);
      for (const [other, b] of boxes.slice(0, place))
        if (a.x < b.x + b.width && b.x < a.x + a.width && Math.abs(a.y - b.y) < 9)
          faults.push(`${name}: ${text} runs into ${other}`);
    });
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def browser(tool):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"))


@pytest.fixture
def opened(browser, tmp_path):
    with browser.new_context() as context:

        def open_page(report):
            (tmp_path / "report.html").write_text(report, encoding="utf-8")
            page, seen = context.new_page(), []
            page.on("request", lambda request: seen.append(request.url))
            page.on("console", lambda message: seen.append(message.text))
            page.on("pageerror", seen.append)
            page.goto((tmp_path / "report.html").as_uri())
            assert seen == [page.url]
            return page

        yield open_page


def check_layout(page):
    for media, width in (("screen", 1280), ("screen", 360), ("print", 688)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate(FAULTS) == [], (media, width)


@pytest.mark.parametrize("name", PAGES)
def test_nothing_is_clipped_wide_narrow_or_printed(opened, name):
    check_layout(opened(PAGES[name]()))


def test_the_demos_own_results_hold_up_and_name_no_player(opened, tmp_path):
    study = Study.load(investigation.simulate(tmp_path))
    results = study.analyze()
    checked = validate(results.model, study)
    for report in (analysis_report(results.summary), validation_report(checked.summary)):
        check_layout(opened(report))
        assert not any(player in report for player in results.players["player"])


def test_the_contents_links_stay_inside_a_notebooks_frame(opened):
    report = html.escape(analysis_report(analysis()))
    frame = opened(f'<iframe width="900" height="600" srcdoc="{report}"></iframe>').frames[1]
    frame.click("nav a[href='#recognising']")
    assert frame.url == "about:srcdoc"
    assert frame.evaluate("document.getElementById('recognising').getBoundingClientRect().top") < 1


def test_charts_and_tables_download_offline(opened):
    summary = analysis(2, awkward, simulated=True)
    page, figures, saved = opened(analysis_report(summary)), analysis_figures(summary), {}
    for name in ("map.svg", "confusion.csv"):
        with page.expect_download() as download:
            page.click(f"a[download='{name}']")
        assert download.value.suggested_filename == name
        saved[name] = Path(download.value.path()).read_bytes().decode("utf-8-sig")
    assert saved["confusion.csv"] == figures["confusion.csv"]
    assert etree.canonicalize(saved["map.svg"]) == etree.canonicalize(figures["map.svg"])


def test_the_page_needs_no_script(browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.set_content(analysis_report(analysis()))
        assert page.is_visible("#map svg")
        assert page.is_visible("a[download='rules.csv']")
        assert not page.is_visible("a[download='map.svg']")


def test_the_policy_refuses_even_a_local_fetch(opened):
    page = opened(analysis_report(analysis(1)))
    assert page.evaluate("fetch('data:,1').then(() => 'fetched', () => 'refused')") == "refused"


def test_printing_unfolds_the_details(opened):
    page = opened(analysis_report(analysis(1)))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.is_visible("#versions")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not page.is_visible("#versions")
