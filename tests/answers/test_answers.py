"""Commands lead with their answer, and keep the rest for --details and for programs."""

import re

import pytest
from scipy import stats

from workbench.answers.brief import idle_columns, p_value
from workbench.cli import COMMANDS
from workbench.tables import cell_text


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_score_of_zero_says_something_but_a_count_of_zero_does_not():
    columns = {
        **{"P@5": [0.0, 0.0], "R@5": [0.5, 0.25], "F1@5": [0.1, 0.2]},
        **{"SetP": [0.0, 0.1], "SetR": [0.5, 0.25], "SetF": [0.1, 0.2 + 1e-12]},
        **{"Judged@5": [1.0, 1.0], "Judged@9": [1.0, 0.99999]},
        **{"disputed": [0, 0], "state": ["", None], "pooled": [0, 3]},
    }
    assert idle_columns(columns) == {"SetR", "SetF", "Judged@5", "disputed", "state"}


def test_a_small_p_value_is_not_shown_as_zero():
    assert [cell_text(p_value(p)) for p in (0.00004, 0.03)] == ["<0.0001", "0.0300"]


def test_score_leads_with_precision_and_recall_and_keeps_its_warning(cli, campaign):
    result = cli("score --cutoff 2")
    assert result.output.startswith(
        "good leads 3 runs with precision P@2 = 0.7500 and pool-based recall R@2 = 0.7500, "
        "over 2 topics.\n"
    )
    assert "Unjudged results make up" in result.stderr
    assert "A grade of 1 or more" in result.stderr
    assert "disputed" not in result.output


def test_score_drops_repeated_figures_unless_they_are_asked_for(cli, campaign):
    assert "SetR" not in cli("score").stdout and "SetP" in cli("score").stdout
    for options in ("--details", "-m R@10 -m SetR", "--format tsv"):
        assert "SetR" in cli(f"score {options}").stdout


def test_score_does_not_call_a_tie_a_lead_or_relative_recall_pool_based(cli, campaign):
    assert "fair ties for the lead" in cli("score -m NumRel").stderr
    relative = cli("score --reference good").stderr
    assert "pool-based" not in relative and "Recall is relative" in relative


def test_compare_shows_one_p_value_with_the_best_run_first(cli, campaign):
    # By reciprocal rank, good has 1 and 1, and fair has 1 and 1/2. By P@10, good is ahead too.
    p = stats.ttest_rel([1, 1], [1, 0.5]).pvalue
    assert lines(cli("compare --run fair --run good -m RR").stdout) == [
        "run against measure mean mean_against difference p as_judged",
        f"good fair RR 1.0000 0.7500 +0.2500 {p:.4f} could be chance",
    ]
    swapped = cli("compare --run fair --run good -m RR --test randomisation")
    assert "+0.2500 1.0000" in lines(swapped.stdout)[1] and "randomisation" in swapped.stderr


def test_a_pair_keeps_its_p_value_whichever_runs_are_compared(cli, write):
    ranks = {"top": [1, 1, 1, 1, 1], "next": [2, 2, 2, 3, 1], "twin": [2, 2, 2, 3, 1]}
    write("qrels", "".join(f"{topic} 0 a 1\n" for topic in range(5)))
    for run, places in ranks.items():
        results = [
            f"{topic} Q0 {'a' if rank == place else rank} {rank} {-rank} {run}\n"
            for topic, place in enumerate(places)
            for rank in (1, 2, 3)
        ]
        write(run, "".join(results))
    p = stats.ttest_rel([1] * 5, [1 / rank for rank in ranks["next"]]).pvalue
    assert p < 0.05 < 3 * p
    two, three = (cli(f"compare top next {third} --qrels qrels -m RR") for third in ("", "twin"))
    assert lines(two.stdout)[1].endswith(f"{p:.4f} higher") and "Holm" not in two.stderr
    assert lines(three.stdout)[1].endswith(f"{p:.4f} higher if tested alone")
    assert "among 3 pairs of runs" in three.stderr


def test_compare_turns_a_pair_round_to_match_the_verdict(cli, write):
    # By P@10 `many` is ahead, but by nDCG@10, which gives the verdict, `top` is.
    write("qrels", "".join(f"{t} 0 a 3\n{t} 0 b 1\n{t} 0 c 1\n" for t in "12"))
    write("top", "".join(f"{t} Q0 a 1 1 top\n" for t in "12"))
    write("many", "".join(f"{t} Q0 b 1 2 many\n{t} Q0 c 2 1 many\n" for t in "12"))
    rows = lines(cli("compare top many --qrels qrels").stdout)
    assert rows[1].startswith("top many nDCG@10")
    assert rows[2].startswith("top many P@10 0.1000 0.2000 -0.1000")


@pytest.mark.parametrize(
    ("options", "others"), [("", ["good", "poor"]), ("--baseline poor", ["fair", "poor"])]
)
def test_compare_has_the_leading_pair_by_every_measure_and_others_by_one(
    cli, campaign, options, others
):
    _, *leading, last = map(str.split, cli(f"compare {options}").stdout.splitlines())
    assert [row[2] for row in leading] == ["nDCG@10", "P@10", "R@10", "F1@10", "AP"]
    assert last[:3] == [*others, "nDCG@10"]


def test_the_warning_of_holes_agrees_with_the_judged_column(cli, write):
    write("run", "a Q0 a1 1 1 r\n" + "".join(f"b Q0 b{n} {n} {-n} r\n" for n in range(1, 5)))
    write("qrels", "a 0 a1 1\nb 0 b1 1\nb 0 b2 0\n")
    result = cli("score run --qrels qrels -m P@10 -m Judged@10")
    assert "0.7500" in result.stdout and "make up 25% of the top 10" in result.stderr


def test_status_and_plan_give_the_work_left(cli, pooled, graded):
    pooled(topics=1, documents=3)
    graded(ann="1 0")
    said = "Judging is 66% done (2 of 3 pooled pairs), and has found 1 relevant document.\n"
    assert cli("status").stdout == said
    planned = cli("plan --depth 3 --seconds 900")
    assert planned.output.startswith(
        "A pool of depth 3 has 3 pairs, and needs 1 judgment: about 15"
    )
    assert lines(planned.stdout)[1] == "3 3 3 2 1 0.2"
    assert cli("plan").output.startswith("A pool of depth 3 has")  # the run goes no deeper


def test_agreement_and_disputes_are_put_in_words(cli, two_runs, graded):
    graded(ann="0 1 2 0", bob="0 2 2 3")
    agreed = cli("agreement")
    assert agreed.output.startswith("Two assessors agree 75% of the time")
    assert lines(agreed.stdout)[2].startswith("the grade 0.5000")
    assert "_binary" not in agreed.output and "Undefined" not in agreed.output
    assert "same on 2 of 4 pairs" in cli("agreement --confusion ann --with bob").stderr
    assert "Undefined" not in cli("agreement --by assessor").stderr
    assert cli("disputes").output.startswith("Assessors disagree on 2 pairs")


def test_a_long_list_shows_its_top_and_counts_what_is_hidden(cli, pooled):
    pooled(topics=23, documents=1)
    brief = cli("topics --drop t9")
    assert len(lines(brief.stdout)) == 21 and "t9" not in brief.stdout
    assert lines(brief.stderr) == [
        "The campaign has 23 topics, 0 of them fully judged (1 dropped).",
        "And 3 more rows; --details shows them all.",
    ]
    assert len(lines(cli("topics --details").stdout)) == 24
    for_programs = cli("topics --format tsv")
    assert (len(lines(for_programs.stdout)), for_programs.stderr) == (24, "")


@pytest.mark.parametrize(
    "command",
    [
        *("status", "runs", "topics", "people", "imports", "release", "pool --steps", "pool --why"),
        *("disputes", "agreement", "agreement --by topic", "agreement --by assessor"),
    ],
)
def test_an_empty_campaign_gets_a_sentence_and_no_empty_table(cli, command):
    cli("init")
    assert re.fullmatch(r"[A-Z].*\.\n", cli(command).stdout)


def test_help_starts_with_what_a_newcomer_needs(cli):
    shown = cli("--help").stdout
    assert "Start here:\n  demo " in shown
    assert re.findall(r"^  ([a-z-]+)  +[A-Z].*\.$", shown, re.MULTILINE)[1:] == COMMANDS
    everyday, more = cli("score --help").stdout.split("More options:")
    assert "--measure" in everyday and "--consensus" in more and "--consensus" not in everyday


def test_a_query_that_is_its_own_id_is_listed_once(cli, write):
    cli("init")
    cli("add topics", write("log.csv", "query,count\nowls,3\nlamps,1\n"))
    assert cli("topics").stdout.count("owls") == 1
    assert cli("topics --format csv").stdout.count("owls") == 2
