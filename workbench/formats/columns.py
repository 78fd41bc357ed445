"""The usual names of columns, and the role that each stands for."""

import re
from collections.abc import Mapping, Sequence

# Each string is one family of names, the surest first: a name left of `>` beats those right of it.
# Two names of equal standing, or of different families, leave the role ambiguous.
# A name that ends in * may also end in "id" or the like, and that form beats the bare one.
ROLES = {
    "topic": ["topic* query* question* qid > topic > query question", "user* uid > user"],
    "document": [
        "pid passage* > docno > doc* document* corpus* item* product* movie* article* did asin"
        " > doc document corpus item > product movie article passage"
    ],
    "score": ["score > sim similarity prediction rsv"],
    "rank": ["rank > ranking position pos"],
    "run": ["run* system* > run system runname systemname runtag > tag model file filename"],
    "grade": [
        "grade > label rating relevance rel relevant judgment judgement score"
        " relevancegrade relevancelabel relevancescore"
    ],
    "assessor": [
        "assessor* worker* annotator* judge* rater* > assessor worker annotator judge rater"
    ],
    "time": ["time timestamp madeat judgedat createdat datetime > date"],
    "note": ["note notes > comment comments"],
    "priority": ["priority precedence"],
    "team": ["team teamname group participant > team* group* participant*"],
}
Roles = Mapping[str, Sequence[str]]


def plain(name: str) -> str:
    """A name less its case, spaces and punctuation: `Query-ID` is `queryid`."""
    return re.sub(r"[\W_]+", "", name.casefold())


def candidates(names: Sequence[str], families: Sequence[str]) -> list[int]:
    """The positions of the plain `names` that have the best claim to a role."""
    found = []
    for family in families:
        for tier in family.split(">"):
            pattern = "|".join(tier.split()).replace("*", "(id|no|num|number)")
            if matches := [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]:
                found += matches
                break
    return sorted(found)
