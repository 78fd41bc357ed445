"""The assessors' guide: the manual's own page, in the reader's language where there is one."""

from pathlib import Path

from flask import current_app, render_template
from markdown_it import MarkdownIt
from markupsafe import Markup

from workbench.web.support.access import AssessorPages
from workbench.web.support.catalogues import ENGLISH
from workbench.web.support.languages import current_language

blueprint = AssessorPages("guide", __name__)


@blueprint.get("/guide")
def page() -> str:
    folder: Path = current_app.config["MANUAL"]
    language = current_language()
    if not (path := folder / f"assessors.{language}.md").exists():
        language, path = ENGLISH, folder / "assessors.md"
    # The heading is the page's own, and the picture is of the desk that the reader has just left.
    lines = path.read_text(encoding="utf-8").splitlines()
    text = "\n".join(line for line in lines if not line.startswith(("# ", "![")))
    html = Markup(MarkdownIt().enable("table").render(text))
    return render_template("desk/guide.html", html=html, language=language)
