"""The usual names of columns, and the one way of matching a file's names to roles."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

QUERY_TEXT = (
    "query question (top)?queries querytext querystring userquery searchquery searchterms?"
    " keywords? 질의어? 쿼리 검색어 키워드 질문"
)
TOPIC_ID = "qid topic* query* question* 토픽* 주제* 질의* 쿼리* 질문*"
USER = "user* uid customer* 사용자* 유저* 고객* 회원* > user 사용자 유저 고객 회원"
DOCUMENT_ID = (
    "doc* document* corpus* item* product* movie* article* 문서* 상품* 제품* 아이템* 영화*"
)

# Each string is one family of names, the surest first: a name left of `>` beats those right of it.
# Two names of equal standing, or of different families, leave the role ambiguous.
# A name that ends in * stands for that name followed by "id" or the like.
ROLES = {
    "topic": [f"{TOPIC_ID} > topic 토픽 주제 > {QUERY_TEXT}", USER],
    "document": [
        f"pid passage* > docno > {DOCUMENT_ID} did asin > doc document corpus item 문서 아이템"
        " > product movie article passage 상품 제품 영화 추천상품* 추천상품 추천아이템"
    ],
    "score": [
        "score 점수 추천점수 > sim similarity prediction rsv 유사도 예측값 예측점수 예측평점"
    ],
    "rank": ["rank 순위 추천순위 > ranking position pos docposition 랭킹 랭크 추천순서"],
    "run": [
        "run* system* > run system runname systemname runtag 시스템"
        " > algorithm algo recommender ranker snapshotname 알고리즘명? 추천알고리즘 추천모델"
        " > tag model file filename 모델"
    ],
    "grade": [
        "grade 등급 > label rating relevance rel relevant judgment judgement score"
        " relevancegrade relevancelabel relevancescore escilabel"
        " 점수 평점 별점 평가 판정 관련도 관련성 적합도 적합성 라벨 레이블"
    ],
    "assessor": [
        "assessor* worker* annotator* judge* rater* 평가자* 작업자*"
        " > assessor worker annotator judge rater 평가자 판정자 작업자 > user*"
    ],
    "time": ["time timestamp madeat judgedat createdat datetime 일시 시각 > date 날짜"],
    "note": ["note notes 메모 비고 > comment comments"],
    "priority": ["priority precedence 우선순위"],
    "team": ["team teamname group participant 팀명? > team* group* participant*"],
}
Roles = Mapping[str, Sequence[str]]
Chosen = Mapping[str, str | Sequence[str]]

ABOUT_QUERIES = re.compile("^q$|query|question|search|keyword|phrase|topic|질의|쿼리|검색|질문")


def untyped(name: str) -> str:
    """A name less the type that RecBole writes after it: `item_id:token` is `item_id`."""
    return re.sub(r":(token|float)(_seq)?$", "", name.strip())


def plain(name: str) -> str:
    """A name less its case, spaces and punctuation: `Query-ID` is `queryid`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", untyped(name)).casefold())


def listed(names: str | Sequence[str]) -> list[str]:
    return [name for name in ([names] if isinstance(names, str) else names) if name]


def match_columns(
    names: Sequence[str], wanted: Iterable[str], chosen: Chosen, roles: Roles = ROLES
) -> dict[str, list[int]]:
    """For each role, the columns that could hold it. Only a `chosen` column serves two roles."""
    plains = list(map(plain, names))
    free, claims = plains.copy(), {}
    for role in sorted(wanted, key=lambda role: role not in chosen):
        found = [] if role in chosen else candidates(free, roles.get(role, [plain(role)]))
        for name in listed(chosen.get(role, "")):
            exact = [at for at, own in enumerate(names) if own.strip() == name]
            found += exact or [at for at, own in enumerate(plains) if own == plain(name) != ""]
        if role == "topic" and role not in chosen and candidates([free[a] for a in found], [USER]):
            # Beside queries, the users may be those who searched or rated.
            queries = (at for at, own in enumerate(free) if ABOUT_QUERIES.search(own))
            found = sorted({*found, *queries})
        for at in found if role in chosen else found[:1]:
            free[at] = ""
        claims[role] = found
    return claims


def candidates(names: Sequence[str], families: Sequence[str]) -> list[int]:
    """The positions of the plain `names` that have the best claim to a role."""
    found = []
    for family in families:
        for tier in family.split(">"):
            pattern = "|".join(tier.split()).replace("*", "(id|no|num|number|아이디|번호|코드)")
            if matches := [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]:
                found += matches
                break
    return sorted(found)
