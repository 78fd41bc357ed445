"""Users' histories, kept in their topics."""

import pytest

from workbench.campaign.contents import topics
from workbench.campaign.ingest import user_histories
from workbench.errors import InputError
from workbench.records import Topic


def test_a_history_replaces_the_last_and_keeps_the_users_text(cli, write, open_store):
    cli("init")
    cli("add topics", write("users.csv", "user,title,age\n007,Jo,41\n"))
    store = open_store()
    user_histories.add(store, [write("old.csv", "user,item\n007,x\n")])
    new = write("new.csv", "rating,user,item,on\n5,007,a,May 1\n,NA,a,\n2.5,007,b,\n")
    assert user_histories.add(store, [new]).lines() == ["Added 2 users."]
    assert sorted(topics.with_text(store)) == [
        Topic("007", "Jo", {"age": "41", "history": ["a · rating 5 · May 1", "b · rating 2.5"]}),
        Topic("NA", "NA", {"history": ["a"]}),
    ]
    assert user_histories.add(store, [new]).lines() == ["Added 0 users; 2 unchanged."]


def test_a_bad_row_imports_nothing(cli, write, open_store):
    cli("init")
    store = open_store()
    with pytest.raises(InputError, match=r"h.csv:3: the document id is empty"):
        user_histories.add(store, [write("h.csv", "user,item\nu,a\nu,\n")])
    assert topics.with_text(store) == []
