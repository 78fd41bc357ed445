"""Messages reworded for somebody who has a form in front of them, and no command line."""

import re

_ON_A_PAGE = {
    r"say which with --column run=.*": "choose its column, or None for the run's",
    r"name its encoding with --encoding \(.*\)": "choose its encoding",
    r"give --encoding a name": "choose an encoding",
    r"name columns with --column ROLE=NAME": "choose the columns",
    r"choose with --column ROLE=NAME, such as .*": "choose between the columns",
    r"give --column one of": "choose one of",
    r" with --column \w+=NAME": " among the columns",
    r"pass --column grade=score": "choose the score as the grade's column",
    r"(?<=is better) or --order rank": ", or by rank",
    r"(?<=distances are), or --order score": ", or else by score",
    r"(pass )?--order (rank|score)": r"order the results by \2",
    r"say whose it is with --assessor NAME": "name its assessor",
    r"--map ([^\s=]+=\d+)": r"\1",
    r"--map GRADE=GRADE": "convert the grades",
    r"leave out --assessor and --model": "name no assessor, and do not mark them as a model's",
    r"a grade in --map": "a grade to convert",
    r"(use|with) --replace to take": r"\1 “Replace texts” to take",
    r"name each --assessor": "name the assessor of each",
    r" \(--reissue\)": "",
    r"; `workbench [^`]+` lists (them|the names)": "",
    r"with `workbench pool [^`]+`": "on the Pool page",
    r"with `workbench add [^`]+`": "on the Upload page",
    r"use its `export qrels`": "download its qrels",
    r", as in `workbench score [^`]+`": "",
    r"leave out --residual": "keep the pairs of earlier releases",
    r"use --format tsv (.*) or --format json": r"choose TSV \1 or JSON",
}


def on_a_page(message: object) -> str:
    text = str(message)
    for pattern, wording in _ON_A_PAGE.items():
        text = re.sub(pattern, wording, text)
    return text
