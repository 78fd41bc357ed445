from xml.etree import ElementTree

import pytest

from workbench.charts.axes import Axis, Ruler
from workbench.charts.bars import Bar, bar_chart
from workbench.charts.lines import Line, line_chart
from workbench.charts.ranges import Range, range_chart
from workbench.charts.svg import sheet

HOSTILE = '<script>"&\x01 보고서'


def shapes(chart, tag):
    return ElementTree.fromstring(chart).findall(f".//{{*}}{tag}")


def each_kind(name, values):
    axis = Axis(name)
    return [
        line_chart(name, [Line(name, range(len(values)), values)], axis, axis),
        bar_chart(name, [Bar(name, value) for value in values], name, axis),
        range_chart(name, [Range(name, value, value, value) for value in values], axis),
    ]


@pytest.mark.parametrize("values", [[], [0], [0, 0], [1e-9], [-3, 2.5e7]])
def test_any_values_and_names_give_well_formed_charts_with_no_style_or_script(values):
    charts = each_kind(HOSTILE, values)
    for chart in [*charts, sheet(HOSTILE, [(HOSTILE, chart) for chart in charts])]:
        assert shapes(chart, "title")[0].text == '<script>"&  보고서'
        assert not shapes(chart, "script")
        assert "style" not in chart and "nan" not in chart


@pytest.mark.parametrize(
    ("axis", "values", "ticks"),
    [
        (Axis(percent=True), [0.83], ["0%", "20%", "40%", "60%", "80%", "100%"]),
        (Axis(), [-0.12, 0.3], ["−0.2", "−0.1", "0", "0.1", "0.2", "0.3"]),
        (Axis(whole=True, low=1), [3], ["1", "2", "3"]),
        (Axis(log=True), [1, 30], ["1", "2", "5", "10", "20"]),
    ],
)
def test_ticks_are_round_numbers(axis, values, ticks):
    assert [axis.write(tick) for tick in Ruler(axis, values).ticks] == ticks


def test_bars_rise_and_hang_from_zero_in_proportion():
    up, down = shapes(bar_chart("t", [Bar("a", 0.4), Bar("b", -0.2)], "", Axis()), "rect")
    assert float(up.get("height")) == pytest.approx(2 * float(down.get("height")), abs=0.02)
    assert float(up.get("y")) + float(up.get("height")) == pytest.approx(float(down.get("y")), 1e-3)


def test_ten_lines_get_a_colour_and_a_key_and_the_rest_are_faint():
    chart = line_chart("t", [Line(f"run{n}", [0, 1], [n, n]) for n in range(13)], Axis(), Axis())
    strokes = [line.get("stroke") for line in shapes(chart, "polyline")]
    assert strokes.count("currentColor") == 3
    assert len(set(strokes)) == 11
    assert sum(text.text.startswith("run") for text in shapes(chart, "text") if text.text) == 10


def test_long_names_that_differ_in_the_middle_get_different_labels():
    names = [f"{'retriever-' * 8}{k}-{b}{'-reranked' * 8}" for k in ("k1", "k2") for b in "ab"]
    for chart in (
        line_chart("t", [Line(name, [0, 1], [0, 1]) for name in names], Axis("x"), Axis("y")),
        range_chart("t", [Range(name, 1, 0, 2) for name in names], Axis("x")),
    ):
        cut = {label.text for label in shapes(chart, "text") if "…" in label.text}
        assert len(cut) == 4


def test_a_hundred_bars_have_as_many_names_as_fit():
    chart = bar_chart("t", [Bar(f"q{n}", n) for n in range(100)], "x", Axis("y"))
    assert 30 <= sum(label.text.startswith("q") for label in shapes(chart, "text")) <= 50
