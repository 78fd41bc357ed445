"""Writing and reading many rows at once gives what one row at a time would."""

import pytest

from workbench.campaign.db.connection import Connection
from workbench.campaign.db.settings import Settings
from workbench.seeded import draw, draws


@pytest.mark.parametrize("count", [0, 1, 5, 6, 47, 48, 123])
def test_rows_come_back_as_they_were_given(tmp_path, count):
    columns = {
        "topic_id": ['the "same"\\ 보고서'] * count,
        "own": list(range(count)),
        "shared": [None] * count,
        "all_but_one": [str(row == 7) for row in range(count)],
    }
    with Connection.create(tmp_path / "campaign.db", Settings()) as store:
        store.execute(f"CREATE TABLE given ({', '.join(columns)})")
        store.insert_many("given", columns)
        rows = store.rows("SELECT * FROM given ORDER BY rowid")
        assert list(map(tuple, rows)) == list(zip(*columns.values(), strict=True))
        topics = columns["topic_id"][:1]
        read = store.columns_by_topic(list(columns), "given", [*topics, "absent"])
        assert read == {id: list(columns.values()) for id in topics}


def test_lots_drawn_together_are_those_drawn_singly():
    ids = ["", "d1", "보고서 3"]
    assert draws(7, "order", "1", lasts=ids) == [draw(7, "order", "1", id) for id in ids]
