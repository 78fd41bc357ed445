"""Browsers of December 2023, simulated by taking away what they lack."""

import re

import pytest
from playwright.sync_api import expect

# To a browser, a feature that it lacks is just a word that it does not know.
NEWER_WORDS = re.compile(r"light-dark|popover|field-sizing")
REMOVE_NEWER_SCRIPTING = """
delete Intl.Segmenter; delete Promise.withResolvers; delete Array.fromAsync; delete URL.parse;
delete AbortSignal.any; delete RegExp.escape; delete Element.prototype.checkVisibility;
for (const name of ["union", "intersection", "difference"]) delete Set.prototype[name];
for (const name of ["map", "filter", "find", "some", "toArray"]) delete Iterator.prototype[name];
"""


@pytest.fixture
def old_browser(pooled, serve, invite, visit):
    def without_newer_words(route):
        reply = route.fetch()
        route.fulfill(response=reply, body=NEWER_WORDS.sub("unknown", reply.text()))

    def open_page(path, **options):
        pooled()
        server = serve()
        page = visit(server, invite("boss", "coordinator"), service_workers="block", **options)
        page.add_init_script(REMOVE_NEWER_SCRIPTING)
        page.route(re.compile(rf"(\.css|{path})$"), without_newer_words)
        page.goto(server.url + path)
        return page

    return open_page


@pytest.mark.parametrize(
    ("scheme", "border", "highlight"),
    [
        ("light", "rgb(185, 186, 179)", "rgb(253, 240, 184)"),
        ("dark", "rgb(86, 93, 107)", "rgb(77, 67, 28)"),
    ],
)
def test_the_desk_draws_and_saves(old_browser, scheme, border, highlight):
    page = old_browser("/judge", color_scheme=scheme)
    expect(page.locator("#own-words")).to_have_css("border-top-color", border)
    mark = page.locator("#document-body mark.topic").first
    expect(mark).to_have_text(re.compile(r"^t\d$"))
    expect(mark).to_have_css("background-color", highlight)
    with page.expect_response(re.compile("/api/judgments")) as saving:
        page.keyboard.press("1")
    assert saving.value.status == 201


def test_the_links_on_a_phone_cover_nothing(old_browser):
    page = old_browser("/people", viewport={"width": 360, "height": 640})
    links, heading = (page.locator(part).bounding_box() for part in ("#pages", "h1"))
    assert links["y"] + links["height"] <= heading["y"]
    assert links["x"] + links["width"] <= 360
    expect(page.get_by_role("button", name="Menu")).to_be_hidden()
