"""Importers take records that came from no file, and check them as they check files."""

import pytest

from workbench.campaign.contents import documents, runs, topics
from workbench.campaign.db.settings import Settings
from workbench.campaign.ingest import document_import, judgment_import, run_import, topic_import
from workbench.campaign.ingest.import_request import ImportRequest
from workbench.campaign.qrels import resolve
from workbench.campaign.state.store import Store
from workbench.errors import InputError
from workbench.rankings import Run
from workbench.records import Document, Judgment, Topic


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "records.db", Settings()) as opened:
        yield opened


def test_a_campaign_is_filled_from_records(store):
    topic_import.add_records(store, [("frame", Topic("007", "tides"))])
    document_import.add_records(store, [("engine", Document("a", "The moon."))])
    added = run_import.add_records(store, [Run.from_dict({"007": {"a": 2, "b": 1}}, "bm25")])
    judgment_import.add_records(store, [Judgment("007", "a", 1, "Ann")])
    judgment_import.add_records(store, [Judgment("007", "b", 1, "llm")], is_model=True)
    assert topics.get(store, "007").title == "tides"
    assert documents.get(store, "a").text == "The moon."
    assert [run.name for run in runs.listing(store)] == ["bm25"]
    assert [one.what for one in added.warnings] == ["the run has 1 unknown document ('b')"]
    assert resolve.resolved(store).to_dict() == {"007": {"a": 1}}


def test_bad_records_are_refused(store):
    with pytest.raises(InputError, match="engine: the document id is empty"):
        document_import.add_records(store, [("engine", Document(id, "x")) for id in ("a", "")])
    with pytest.raises(InputError, match="the grade 5 is not on the scale 0, 1"):
        judgment_import.add_records(store, [Judgment("1", "a", 5, "Ann")])
    assert documents.count(store) == 0


def test_assessors_who_disagree_are_not_merged_under_one_name(store, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("topic,document,grade,assessor\n1,a,1,Ann\n1,a,0,Bo\n")
    for add in (
        lambda: judgment_import.add(store, [sheet], request=ImportRequest(assessor="NIST")),
        lambda: judgment_import.add_known_grades(store, [sheet]),
    ):
        with pytest.raises(InputError, match="'Ann' and 'Bo' give document 'a' of topic '1' diff"):
            add()
    assert judgment_import.add(store, [sheet]).count_added == 2
