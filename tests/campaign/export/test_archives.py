"""Writing a set of files."""

from workbench.campaign.export import archives


def test_a_file_that_is_written_in_pieces_is_whole_and_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "_CHARACTERS_AT_ONCE", 10)
    files = {"a/long.txt": [f"보고서 {number}\n" for number in range(200)], "a/b/empty.txt": []}
    archives.write_folder(files.items(), tmp_path)
    for name, lines in files.items():
        assert (tmp_path / name).read_bytes() == "".join(lines).encode()
