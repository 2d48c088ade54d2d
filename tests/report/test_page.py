import csv
import io
import json
import re
from urllib.parse import unquote

import pytest
from lxml import etree, html
from report.summaries import analysis, awkward, long, validation

from playtype.report.page import analysis_figures, analysis_report, validation_report

STUDIES = {
    "nothing": analysis(1),
    "two": analysis(2, simulated=True),
    "ten": analysis(10, long, labelled=False),
    "awkward": analysis(3, awkward),
    "tiny": analysis(2, unit=1e-9),
}
each_study = pytest.mark.parametrize("summary", STUDIES.values(), ids=STUDIES)


def page_of(summary):
    return html.fromstring(analysis_report(summary))


def text_of(element):
    return " ".join(" ".join(element.xpath(".//text()[not(parent::style or parent::script)]")).split())


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


@each_study
def test_the_page_offers_exactly_the_saved_figures(summary):
    report = analysis_report(summary)
    links = {
        link.get("download"): link.get("href") for link in html.fromstring(report).xpath("//a[@download]")
    }
    figures = analysis_figures(summary)
    assert links.keys() == figures.keys()
    for name, content in figures.items():
        if name.endswith(".csv"):
            assert unquote(links[name].partition(",")[2]) == "\ufeff" + content
        else:
            assert content in report
            assert etree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"


@each_study
def test_the_answer_comes_first_and_every_link_leads_somewhere(summary):
    page = page_of(summary)
    assert summary["strategies"]["findings"][0] in text_of(page.xpath("//main/section")[0])
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert page.xpath("//nav/a/@href") == [f"#{id}" for id in page.xpath("//main/section/@id")[1:]]
    assert not re.search(r"\b(None|nan|inf|undefined)\b", text_of(page))


def test_results_read_back_from_json_give_the_same_page_and_are_left_untouched():
    saved = json.dumps(STUDIES["two"], allow_nan=False)
    assert analysis_report(STUDIES["two"]) == analysis_report(json.loads(saved))
    assert json.dumps(STUDIES["two"]) == saved


def test_simulated_players_are_declared_at_the_top_and_on_every_chart():
    for simulated in (True, False):
        summary = analysis(simulated=simulated)
        charts = [svg for name, svg in analysis_figures(summary).items() if name.endswith(".svg")]
        assert {"Simulated players" in svg for svg in charts} == {simulated}
        assert ("simulated" in text_of(page_of(summary).find(".//header"))) == simulated


def test_no_result_is_said_plainly():
    page = page_of(STUDIES["nothing"])
    assert "No rules were learned. There is no label." in text_of(page)
    assert not page.xpath("//*[@id='who' or @id='results' or @id='profile-1']")


def test_rules_that_may_be_chance_carry_a_warning():
    summary = analysis()
    assert "not clearly better than guessing" not in analysis_report(summary)
    summary["rules"]["beats_chance"] = False
    assert "not clearly better than guessing" in analysis_report(summary)


def test_fidelity_is_not_called_accuracy():
    section = page_of(STUDIES["ten"]).get_element_by_id("recognising")
    assert "fidelity" in text_of(section)
    assert "balanced accuracy" not in text_of(section).lower()


def test_users_text_stays_text():
    summary = STUDIES["awkward"]
    for report in (analysis_report(summary), validation_report(validation(2, awkward))):
        page = html.fromstring(report)
        assert len(page.xpath("//script")) == 1
        assert not page.xpath("//img")
        assert "</script><img src=x> {{7*7}} datum.x" in text_of(page)
    tables = [text for name, text in analysis_figures(summary).items() if name.endswith(".csv")]
    cells = {cell for table in tables for row in rows_of(table) for cell in row}
    assert "'" + awkward("Way 0") in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_tables_are_rounded_on_the_page_and_exact_in_their_files():
    summary = analysis()
    figures = analysis_figures(summary)
    assert rows_of(figures["rules.csv"])[1][4:7] == ["21", "0.952", "0.327737705"]
    assert page_of(summary).xpath("//table[@class='rules']//td[@data-name]/text()")[:3] == [
        "21",
        "95%",
        "0.33",
    ]
    assert rows_of(figures["confusion.csv"]) == [
        ["Really", "Calm", "Bold", "Undecided", "Right"],
        ["Calm", "20", "1", "1", repr(20 / 22)],
        ["Bold", "1", "20", "1", repr(20 / 22)],
    ]
    assert [row[1] for row in rows_of(figures["events.csv"])[1:]] == ["24027", "103", "24130"]
    assert rows_of(figures["attribute-1.csv"])[1] == ["Way 0", "", "15", "30"]


def test_bars_are_drawn_to_scale():
    summary = analysis()
    figures = analysis_figures(summary)
    sizes = etree.fromstring(figures["sizes.svg"]).xpath("//*[local-name()='rect'][@x]/@width")
    assert [float(size) / float(sizes[0]) for size in sizes] == pytest.approx([1, 1, 1, 7 / 30], abs=1e-3)
    bars = etree.fromstring(figures["profile-1.svg"]).xpath("//*[local-name()='rect'][@fill='#0072b2']")
    drawn = [2 * float(bar.get("x")) + float(bar.get("width")) - 440 for bar in bars]
    differences = [feature["difference"] for feature in summary["strategies"]["strategies"][0]["features"]]
    assert drawn == pytest.approx([d * drawn[0] / differences[0] for d in differences], abs=0.2)


def test_a_strategy_keeps_its_colour_and_number_in_the_rules_too():
    summary = analysis(10, labelled=False)
    summary["rules"]["classes"].reverse()
    page, marks = page_of(summary), set()
    for group in page.xpath("//span[@class='group'][starts-with(span[2], 'Way')]"):
        marks.add((group[1].text, group[0].text, re.search("#\\w+", group[0].get("style"))[0]))
    for name in page.xpath("//text[starts-with(., 'Way')][preceding-sibling::*[2][self::circle]]"):
        number = name.getprevious()
        marks.add((name.text, number.text, number.getprevious().get("fill")))
    assert sorted(mark[:2] for mark in marks) == [(f"Way {n}", str(n + 1)) for n in range(10)]
    assert len({colour for *_, colour in marks}) == 10


def test_strategies_in_the_confusion_table_and_tree_go_by_number_with_their_own_counts():
    summary = analysis(3, labelled=False)
    summary["rules"] |= {"confusion": [[1, 2, 3], [4, 5, 6], [7, 8, 9]], "undecided": [4, 0, 0]}
    figures = analysis_figures(summary)
    assert rows_of(figures["confusion.csv"])[:2] == [
        ["Really", "Way 0", "Way 1", "Way 2", "Undecided", "Right"],
        ["Way 0", "1", "2", "3", "4", "0.1"],
    ]
    assert "12.5 / 3 / 3" in figures["tree.svg"]


def test_a_huge_study_gives_a_small_page():
    summary = analysis(10, long, labelled=False, each=300)
    summary["features"] = [summary["features"][0] | {"name": long(n)} for n in range(50_000)]
    report = analysis_report(summary)
    assert len(report.encode()) < 2_000_000
    assert "The first 200 of 50,000 rows" in report
    assert len(rows_of(analysis_figures(summary)["features.csv"])) == 50_001


def test_players_with_the_same_scores_do_not_hide_each_other():
    summary = validation()
    summary["plots"][0] |= {"x": [0.0, 1.0] * 18, "y": [2.0] * 36}
    marks = html.fromstring(validation_report(summary)).xpath("//*[@id='score-margin']//path/@d")
    assert len({mark.partition("m")[0] for mark in marks}) == 36


@pytest.mark.parametrize("labelled", [True, False])
def test_validation_puts_its_warnings_first(labelled):
    page = html.fromstring(validation_report(validation(3, labelled=labelled)))
    text = text_of(page)
    assert text.index("3 players were trained on.") < text.index("The model is right 72% of the time.")
    assert page.xpath("//nav/a/@href") == [f"#{id}" for id in page.xpath("//main/section/@id")[1:]]
    assert len(page.xpath("//*[@id='settings-table']//tbody/tr")) == 12
    assert "all, weighted (the model's own)" in text
    assert len(page.xpath("//*[@id='score-margin']//path")) == 54
    assert ("53% to 82%" in text) == ("a choice, not a result" in text) == labelled
    assert bool(page.xpath("//*[@id='early-accuracy']")) == labelled
