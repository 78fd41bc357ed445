"""Sets of files, under names that are safe on any system, as a folder or a zip archive."""

import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import IO

from workbench.campaign.db.batches import in_batches
from workbench.campaign.db.scratch import scratch_folder
from workbench.errors import WorkbenchError
from workbench.parallel import in_threads

File = tuple[str, Iterable[str]]  # its path, with slashes, and the pieces of its text

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\w|lpt\w)(\.|$)", re.I)
_LONGEST_NAME = 50  # characters of up to four bytes, within the usual limit of 255 bytes
_CHARACTERS_AT_ONCE = 1 << 20


def safe_name(text: str) -> str:
    """Keep letters and digits of any script, and nothing special to a shell or a path."""
    name = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFKC", text))
    name = name[:_LONGEST_NAME].strip("._-") or "unnamed"
    return f"_{name}" if _RESERVED_ON_WINDOWS.match(name) else name


def safe_names(texts: Iterable[str]) -> dict[str, str]:
    """A different safe name for each text, even where the file system ignores case."""
    names, taken = {}, set()
    # A text that is safe already has first claim to itself.
    for text in sorted(texts, key=lambda text: (safe_name(text) != text, text)):
        stem = safe_name(text)
        choices = chain([stem], (f"{stem}-{number}" for number in count(2)))
        names[text] = next(name for name in choices if name.upper().casefold() not in taken)
        taken.add(names[text].upper().casefold())
    return names


def write_folder(files: Iterable[File], folder: Path) -> None:
    """The folder gets its files only once all of them are written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as scratch:
            # Files left from an earlier export could end up sent to the wrong team.
            if any(entry.name != scratch.name for entry in folder.iterdir()):
                raise WorkbenchError(
                    "{folder}: already holds files; name a new folder", folder=folder
                )
            (new := scratch / "new").mkdir()
            # The system copies each piece while the next is being made.
            list(in_threads(_write, _pieces(files, new)))
            for entry in list(new.iterdir()):
                entry.rename(folder / entry.name)
    except OSError as error:
        raise WorkbenchError(
            "{folder}: {reason}; choose another place", folder=folder, reason=error.strerror
        ) from error


def _pieces(files: Iterable[File], folder: Path) -> Iterator[tuple[Path, int, bytes]]:
    for name, text in files:
        path, start = folder / name, 0
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for some in in_batches(text, _CHARACTERS_AT_ONCE, len):
            yield path, start, (piece := "".join(some).encode())
            start += len(piece)


def _write(placed: tuple[Path, int, bytes]) -> None:
    path, start, piece = placed
    with path.open("r+b") as file:
        file.seek(start)
        file.write(piece)


def write_zip(files: Iterable[File], target: IO[bytes]) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in files:
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(map(str.encode, text))
