from playwright.sync_api import expect

from tests.support.browser_steps import go
from tests.support.pages import run_text


def test_a_korean_spreadsheet_goes_in_by_way_of_the_preview(cli, write, invite, serve, visit):
    cli("init")
    table = write("협업 필터링.csv", "손님,물건,값\n김민수,운동화,0.9\n".encode("cp949"))
    page = visit(serve(), invite("boss", "coordinator"))
    page.get_by_role("link", name="Upload runs").click()
    page.locator("[name=files]").set_input_files(table)
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("alert")).to_contain_text("choose its encoding")
    page.get_by_label("Encoding").select_option("cp949")
    expect(page.get_by_role("cell", name="운동화")).to_be_visible()
    for role, column in {"topic": "손님", "document": "물건"}.items():
        expect(page.locator("#refresh")).to_be_hidden()
        page.locator(f"[name=column_{role}]").select_option(column)
        expect(page.get_by_role("columnheader", name=f"{column} {role}")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Go back and try again").click()
    expect(page.locator("#refresh")).to_be_hidden()
    page.locator("[name=column_score]").select_option("값")
    expect(page.get_by_role("columnheader", name="값 score")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Added 1 run.")).to_be_visible()
    page.get_by_role("link", name="Go back").click()
    expect(page.get_by_role("heading", name="Imports")).to_be_visible()
    expect(page.locator(".notice.problem:visible")).to_have_count(0)
    go(page, "Runs")
    expect(page.get_by_role("rowheader", name="협업 필터링")).to_be_visible()


def test_a_copied_link_lets_a_team_submit_until_it_is_revoked(cli, write, invite, serve, visit):
    cli("init")
    server = serve()
    page = visit(server, invite("boss", "coordinator"), permissions=["clipboard-read"])
    page.get_by_role("link", name="Invite teams").click()
    page.get_by_label("Names").fill("<b>red</b>\nblue")
    page.get_by_role("button", name="Make links").click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Copy all").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    links = dict(line.split("\t") for line in copied.splitlines())
    team = visit(server, links["<b>red</b>"].rpartition("/")[2])
    team.get_by_label("Files").set_input_files(write("a.txt", run_text("<i>x</i>", "d")))
    team.get_by_role("button", name="Check and submit").click()
    expect(team.get_by_role("rowheader")).to_have_text("<i>x</i>")

    revoke = page.get_by_role("row", name="<b>red</b>").get_by_role("button", name="Revoke")
    revoke.click()  # the question is dismissed
    assert team.goto(f"{server.url}/team").status == 200
    page.once("dialog", lambda question: question.accept())
    revoke.click()
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert team.goto(f"{server.url}/team").status == 401


def test_uploading_while_signed_out_says_so(cli, write, invite, serve, visit):
    cli("init")
    server = serve()
    page = visit(server, invite("boss", "coordinator"))
    page.goto(f"{server.url}/upload")
    page.locator("[name=files]").set_input_files(write("a.txt", run_text("a", "d")))
    page.context.clear_cookies()
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("alert")).to_contain_text("You are signed out")
