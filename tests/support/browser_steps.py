"""What people do in a browser, as the tests of whole campaigns do it."""

from playwright.sync_api import expect

VIEWS = {
    "Data": ["Runs", "Topics", "Upload", "Search"],
    "Assessors": ["People", "Disputes", "Agreement", "Notes", "Practice", "Near-copies", "Models"],
    "Results": ["Leaderboard", "Compare", "Audit"],
}


def go(page, name):
    tab = next((tab for tab, views in VIEWS.items() if name in views), name)
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=tab, exact=True).click()
    if tab != name:
        page.get_by_role("navigation", name=tab).get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, label, option):
    """A choice in the preview of an upload, which shows the page again."""
    expect(page.locator("#refresh")).to_be_hidden()
    with page.expect_navigation():
        page.locator(f"#preview label:has(> span:text-is('{label}')) select").select_option(option)


def send(page, kind, *files):
    go(page, "Upload")
    page.locator(f"[name=kind][value={kind}]").check()
    page.locator("[name=files]").set_input_files(files)
    page.wait_for_load_state()
    press(page, "Upload and preview")
    page.wait_for_url("**/upload/review?*")


def finish_import(page, report, columns=None):
    for label, column in (columns or {}).items():
        choose(page, label, column)
    press(page, "Import")
    expect(page.get_by_text(report)).to_be_visible()


def invite_as(page, role, *names):
    """Returns the tokens in the new links."""
    go(page, "People")
    page.get_by_label("Names").fill("\n".join(names))
    page.locator(f"[name=as][value={role}]").check()
    press(page, "Make links")
    links = [page.get_by_label(name, exact=True).input_value() for name in names]
    return [link.rpartition("/")[2] for link in links]


def judge_by_key(desk, grades):
    """`grades` has one for each document, as no document is pooled for two topics."""
    shown, left = desk.locator("#document-body .document-id"), dict(grades)
    while left:
        expect(shown).to_be_visible()
        doc_id = shown.inner_text()
        desk.keyboard.press(str(left.pop(doc_id)))
        expect(shown.filter(has_text=doc_id)).to_be_hidden()
    expect(desk.locator("#save-state")).to_have_text("All saved")


def pool_to_depth(page, depth):
    go(page, "Pool")
    form = page.get_by_role("form", name="To a depth")
    form.get_by_label("Depth").fill(str(depth))
    press(form, "Count the pairs")
    press(page, "Add to the pool")
    expect(page.locator(".lead .tag")).to_have_text("done")


def freeze(page, name):
    go(page, "Releases")
    page.get_by_label("Name", exact=True).fill(name)
    press(page, "Freeze")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Release {name}")


def publish(page, name):
    freeze(page, name)
    press(page, "Publish to teams")
    expect(page.get_by_text("Teams can now download")).to_be_visible()


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path()
