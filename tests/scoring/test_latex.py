"""A table with a Hangul name, through a real TeX where one is installed."""

import shutil
import subprocess
import unicodedata

import pytest

from workbench.scoring.latex import Mark, to_latex
from workbench.tables import Table

NAME = unicodedata.normalize("NFD", "한글_모델")  # as macOS names files
TABLE = to_latex(Table(["Run", "AP"], [[NAME, 0.5]]), f"Above {NAME}", {(0, 0): Mark(bold=True)})


def test_hangul_names_its_package_and_has_a_spelling_without_it():
    assert all(part in TABLE for part in (r"\usepackage{kotex}", "{한글}", "{hangeul}", "{model}"))
    assert "kotex" not in to_latex(Table(["Run"], [["bm25"]]), "Scores")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfLaTeX")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,kotex"])
def test_it_compiles(tmp_path, packages):
    files = [f"{name}.sty" for name in packages.split(",")]
    if subprocess.run(["kpsewhich", *files], capture_output=True, check=False).returncode:
        pytest.skip(f"needs {packages}")
    preamble = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{TABLE}\\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert (b"nanum" in log.replace(b"\n", b"")) == ("kotex" in packages)  # the Korean font
