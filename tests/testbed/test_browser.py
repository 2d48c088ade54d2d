import json
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def page(tool):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=tool("chromium"), args=QUIET)
        page, errors = browser.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        expect.set_options(timeout=30_000)
        yield page
        browser.close()
    assert not errors


def heading(page):
    return expect(page.locator("h1"))


def clear_level(page, number):
    page.locator(".play").press("Enter")
    expect(page.locator(".prompt")).to_contain_text("Hold an arrow key")
    page.keyboard.down("ArrowRight")
    heading(page).to_have_text(f"Level {number} cleared")
    page.keyboard.up("ArrowRight")


def test_from_consent_to_a_report(page, serve, tmp_path, bot_results):
    folder = tmp_path / "study"
    server = serve("-o", folder, "--practice-games", 1, "--model", bot_results / "model.json")
    (folder / "briefing.txt").write_text("Ask <b>us</b> anything.")
    page.goto(server.url)
    expect(page.locator(".briefing")).to_have_text("Ask <b>us</b> anything.")
    page.get_by_label("I agree to take part").check()
    page.get_by_role("button", name="Take part").click()

    for number in range(16):
        answer = "Strongly agree" if number % 4 == 1 else "Disagree"
        page.locator("fieldset").nth(number).get_by_label(answer, exact=True).check()
        if number == 5:
            expect(page.locator(".tally")).to_have_text("6 of 16 answers saved")
            page.reload()
            expect(page.locator("input:checked")).to_have_count(6)
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("How old are you?").fill("31")
    for answer in ("Woman", "Expert", "Casual"):
        page.get_by_label(answer).check()
    page.get_by_role("button", name="Continue").click()

    for game in ("Practice game", "Test game"):
        heading(page).to_have_text(game)
        clear_level(page, 1)
        expect(page.locator(".verdict")).to_contain_text("Conqueror")
        expect(page.locator(".verdict")).to_contain_text("simulated players")
        clear_level(page, 2)
        page.get_by_role("button", name="End this game").click()
    heading(page).to_have_text("Thank you for taking part")
    page.get_by_role("button", name="Finish").click()
    page.get_by_role("button", name="Next participant").click()
    heading(page).to_have_text("Before you start")

    (person,) = pd.read_csv(folder / "participants.csv").to_dict("records")
    assert [person[key] for key in ("subtype", "Manager", "age", "skill")] == ["casual Manager", 16, 31, 5]

    # One participant is too few to analyse, so the bots join them.
    for log in bot_results.glob("logs/*.csv"):
        (folder / "logs" / log.name).write_bytes(log.read_bytes())
    with (folder / "participants.csv").open("a") as table:
        table.writelines((bot_results / "participants.csv").read_text().splitlines(keepends=True)[1:])
    subprocess.run(
        [sys.executable, "-m", "playtype", "analyze", folder / "study.toml", "-o", folder], check=True
    )
    assert json.loads((folder / "results.json").read_text())["input"]["players"] == 25
    features = pd.read_csv(folder / "features.csv", index_col="player").loc[person["player"]]
    assert features[["points_scored", "segments_played", "sessions_played"]].tolist() == [30, 2, 1]


def test_free_play_asks_nothing_and_saves_nothing(page, serve, tmp_path):
    page.goto(serve("-o", tmp_path / "study", "--free-play").url)
    heading(page).to_have_text("Free play")
    clear_level(page, 1)
    assert not (tmp_path / "study").exists()
