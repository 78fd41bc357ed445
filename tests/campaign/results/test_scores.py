import pytest


@pytest.mark.parametrize("flags", ["", "--trec-eval 9 --relevant-from 2", "--reference fair"])
def test_stored_and_given_runs_score_as_files_do(campaign, means, flags):
    expected = means(f"--qrels qrels.txt runs {flags}")
    assert means(flags) == means(f"runs {flags}") == means(f"--qrels qrels.txt {flags}") == expected


def test_scores_follow_every_change_to_the_campaign(campaign, cli, write, means):
    write("more.txt", "1 0 u 1\n")
    write("other.txt", "1 0 a 0\n1 0 b 0\n1 0 c 0\n")
    write("late", "1 Q0 b 1 1 late\n2 Q0 e 1 1 late\n")
    seen = [means("")]
    for change in [
        "add judgments more.txt",
        "add judgments other.txt --assessor qrels",
        "add runs late",
        "runs --withdraw good",
        "settings --relevant-from 2",
        "topics --drop 2",
    ]:
        cli(change)
        cli("export qrels -o now.txt")
        seen.append(means(""))
        assert seen[-1] == means("--qrels now.txt") != seen[-2], change


def test_the_qrels_can_be_chosen(campaign, cli, write, means):
    write("second.txt", "2 0 e 0\n2 0 m 1\n")
    write("model.txt", "1 0 u 1\n")
    cli("add judgments second.txt")
    cli("add judgments model.txt --model")
    choices = ["strictest", "lenient", "second", "lenient --with-models"]
    relevant = [means(f"-m NumRel --resolve {choice}")["good", "NumRel"] for choice in choices]
    assert relevant == [4, 6, 1, 7]


def test_before_judging_there_is_an_estimate_that_stays_out_of_the_qrels(cli, files, means):
    cli("init")
    assert "add runs" in cli("score", fails=True).stderr
    cli("add runs runs")
    assert means("--consensus 2") == means("runs --consensus 2")
    assert "nothing has been judged" in cli("score", fails=True).stderr
