import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from workbench.campaign.db import cache as cache_module
from workbench.campaign.db.cache import Cache
from workbench.rankings import Qrels


@pytest.fixture
def cache(write):
    write("campaign.db", "")
    return Cache(Path("campaign.db"))


def test_a_result_is_kept_for_other_processes_until_its_version_changes(cache):
    assert cache.stored("key", 1, str, lambda: "first") == "first"
    other = Cache(Path("campaign.db"))
    assert other.stored("key", 1, str, lambda: "again") == "first"
    assert other.stored("key", 2, str, lambda: "second") == "second"
    assert len(list(cache.folder.iterdir())) == 1


def test_arrays_and_ids_come_back_as_they_were(cache):
    grades = {"007": {"보고서 3": 128, "b": -129}, "t": {"c": 2**62}}
    assert cache.stored("qrels", 1, Qrels, lambda: Qrels.from_dict(grades)).to_dict() == grades
    for array in (np.array([[127, 128]]), np.zeros((3, 0)), np.array([0.1]), np.array([True])):
        found = cache.stored("array", array, np.ndarray, array.copy)
        np.testing.assert_array_equal(found, array, strict=True)


def test_any_damage_is_noticed(cache):
    cache.stored("key", 1, str, lambda: "right")
    (path,) = cache.folder.iterdir()
    whole = path.read_bytes()
    for place in range(len(whole)):
        flipped = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        for damaged in (whole[:place], flipped):
            path.write_bytes(damaged)
            assert cache.stored("key", 1, str, lambda: "anew") == "anew"


def test_the_folder_may_go_or_be_impossible_to_make(cache):
    cache.stored("key", 1, int, lambda: 1)
    shutil.rmtree(cache.folder)
    assert cache.stored("key", 1, int, lambda: 2) == 2
    shutil.rmtree(cache.folder)
    cache.folder.write_text("in the way")
    assert cache.stored("key", 1, int, lambda: 3) == 3


def test_other_code_does_not_use_the_results(cache, monkeypatch):
    cache.stored("key", 1, str, lambda: "old")
    monkeypatch.setattr(cache_module, "_code_digest", lambda: b"upgraded")
    assert Cache(Path("campaign.db")).stored("key", 1, str, lambda: "new") == "new"


def test_the_oldest_results_make_room(cache, monkeypatch):
    monkeypatch.setattr(cache_module, "_LEAST_LIMIT", 50_000)
    for key in range(30):
        cache.stored(key, 1, bytes, lambda: bytes(10_000))
    assert len(list(cache.folder.iterdir())) == 5


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
@pytest.mark.parametrize(("mode", "folder_mode"), [(0o600, 0o700), (0o660, 0o770)])
def test_it_is_as_private_as_the_campaign(cache, mode, folder_mode):
    Path("campaign.db").chmod(mode)
    cache.stored("key", 1, int, lambda: 1)
    (path,) = cache.folder.iterdir()
    assert (path.stat().st_mode & 0o777, cache.folder.stat().st_mode & 0o777) == (mode, folder_mode)
