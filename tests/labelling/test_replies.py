"""A reply gives a grade only when it leaves no doubt."""

import pytest

from workbench.labelling.replies import read_reply
from workbench.records import SCALES

SCALE = SCALES["graded"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ('{"reason": "On topic.", "grade": 2}', "On topic."),
        ('```json\n{\n  "Grade": "2",\n  "Reason": "a {b}\nc"\n}\n```', "a {b}\nc"),
        ('It names 3 of 1 {things}. So:\n{"reason": "x", "grade": 2.0} Anything else?', "x"),
        ('<think>Perhaps {"grade": 0}.</think>\n{"grade": 2}', ""),
        ('Perhaps {"grade": 0}.</think>2', ""),
        ('{"result": {"grade": "Highly relevant", "reason": "한국어"}}', "한국어"),
        (r'{"reason": "It says {\"grade\": 3}.", "grade": 2}', 'It says {"grade": 3}.'),
        ("2", ""),
        (" **2**.\n", ""),
        ("```\n2\n```", ""),
        ("It covers 3 points.\n**Grade:** 2", "It covers 3 points."),
        ("##final score: 2", ""),
    ],
)
def test_a_clear_grade_is_found(reply, reason):
    assert read_reply(reply, SCALE)[:2] == (2, reason)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot assess this.",
        "There are 2 reasons why this is hard.",
        "1 or 2",
        "2/3",
        "-1",
        ".2",
        "4",
        "Grade: 1-2",
        "Grade: 1\nOn second thought:\nGrade: 2",
        "The reasons are:\n1.",
        '{"reason": "x", "grade": 2',
        '{"reason": "2"}',
        '{"grade": 1.5}',
        '{"grade": true}',
        '{"grade": null}',
        '{"grade": NaN}',
        '{"grade": [2]}',
        '{"grade": 1, "grade": 2}',
        'The document says {"grade": 3}, but {"grade": 0}',
        '{"grade": 3}\nGrade: 0',
        '<think>So far {"grade": 2}',
        '{"reason": "<one or two sentences>", "grade": <the number of one grade>}',
        pytest.param('{"a":' * 3000, id="deeply nested"),
    ],
)
def test_anything_else_is_no_grade(reply):
    assert read_reply(reply, SCALE) is None
