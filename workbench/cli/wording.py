"""Remedies as the command line words them, with its commands and options."""

from workbench.messages import Wording

_REMEDIES = {
    "check the import's number": "`workbench imports` lists them",
    "reissue the link, which ends the old one": (
        "reissue the link, which ends the old one (--reissue)"
    ),
    "check the person's name": "`workbench people` lists the names",
    "check the run's name": "`workbench runs` lists them",
    "check the topic's id": "`workbench topics` lists them",
    "choose to replace texts": "use --replace to take the new text",
    "create one, or name another file": "run `workbench init`, or name one with --db",
    "name another file": "name another file with --db",
    "choose another port": "choose another with --port",
    "check the host": "check --host",
    "give a url like https://example.org/judging": "add it like --url https://example.org/judging",
    "name a new file": "name a new file with --db",
    "restore a backup": "restore a backup with `workbench restore`",
    "name the right one": "name the right one with --db",
    "import again, and choose to replace texts": "import again with --replace to take this one",
    "name its assessor": "say whose it is with --assessor NAME",
    "import the files one at a time, the newer last, and name the assessor of each": (
        "import the files one at a time, the newer last, and name each --assessor"
    ),
    "name no assessor, and do not mark them as a model's": "leave out --assessor and --model",
    "add the pooled documents": "add them with `workbench add documents FILE --only pooled`",
    "add the retrieved documents": "add it with `workbench add documents FILE --only retrieved`",
    "a forecast says what full judging would give": (
        "`workbench verdict` forecasts what full judging would give"
    ),
    "add some topics": "add some with `workbench add topics FILE`",
    "have them judged again": "have them judged again with `workbench topics --judge-changed`",
    "add some runs": "add some with `workbench add runs`",
    "check the step's number": "`workbench pool --steps` lists them",
    "check the release's name": "`workbench release` lists them",
    "add the text": "add it with `workbench add documents FILE`",
    "keep the pairs of earlier releases": "leave out --residual",
    "draw one": "draw one with `workbench pool --strategy sample --budget 100`",
    "judge the pool, or get an unjudged estimate with a consensus of teams": (
        "judge the pool, or get an unjudged estimate with a consensus of teams, as in "
        "`workbench score --consensus 2`"
    ),
    "save it as UTF-8, or choose its encoding": (
        "save it as UTF-8, or name its encoding with --encoding (utf-16, cp1252, cp949...)"
    ),
    "choose an encoding such as utf-16, cp1252 or cp949": (
        "give --encoding a name such as utf-16, cp1252 or cp949"
    ),
    "add a header, or choose the columns": (
        "add a header, or name columns with --column ROLE=NAME"
    ),
    "choose between the columns": (
        "choose with --column ROLE=NAME, such as --column {role}={rival}"
    ),
    "choose one of {names}": "give --column one of {names}",
    "choose the score as the grade's column": "pass --column grade=score",
    "say what to read it as, such as Exact=2 or 4.5=4": (
        "say what to read it as, such as --map Exact=2 or --map 4.5=4"
    ),
    "a grade to convert is too large": "a grade in --map is too large",
    "convert the grades": "--map GRADE=GRADE",
    "choose TSV (BEIR's layout) or JSON (ranx's)": (
        "use --format tsv (BEIR's layout) or --format json (ranx's)"
    ),
    "import it as judgments, which resolves several assessors' grades": (
        "import it with `workbench add judgments`, which resolves several assessors' grades"
    ),
    "export its qrels, or import them as judgments": (
        "use its `export qrels`, or import them with `workbench add judgments`"
    ),
    "check that rank and score are not swapped; if they are right, order the results by score": (
        "check that rank and score are not swapped; if they are right, pass --order score"
    ),
    "check which file goes where, or order the results by score if it is a run": (
        "check which file goes where, or pass --order score if it is a run"
    ),
    "choose its column, or none for the run's": (
        "say which with --column run=NAME or topic=NAME, or give --column run= if none does"
    ),
    "scores decide the order unless you order the results by rank": (
        "scores decide the order unless you pass --order rank"
    ),
    "order the results by rank if lower scores are better, as distances are, or else by score": (
        "pass --order rank if lower scores are better, as distances are, or --order score"
    ),
    "order the results by score if higher is better, or by rank if lower is": (
        "pass --order score if higher is better or --order rank if lower is"
    ),
    "give real scores, or order the results by rank": "give real scores, or pass --order rank",
    "write a list of objects, or choose the columns": (
        "write a list of objects, or name their fields with --column ROLE=NAME"
    ),
    "choose the column that holds the {kind}": (
        "name the field that holds it with --column {kind}=NAME"
    ),
    "choose the tag or attribute that holds the {kind}": (
        "name the tag or attribute that holds it with --column {kind}=NAME"
    ),
    "count such topics as zero, or follow trec_eval 9 to leave them out": (
        "add -c to count such topics as zero, or --trec-eval 9 to leave them out"
    ),
    "say whose each run is": "give --teams FILE",
    "replay it on known grades": "try it with `workbench replay --strategy {strategy}`",
    "put it back": "put it back with `workbench pool --restore {step}`",
    "{grade}={nearest}": "--map {grade}={nearest}",
}
worded = Wording(_REMEDIES)
