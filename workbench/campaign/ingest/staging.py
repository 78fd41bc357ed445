"""Uploaded files, held beside the campaign under their own names until they are imported."""

import errno
import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from workbench.campaign.db import scratch
from workbench.errors import InputError, NotFoundError, Problem, StorageError, WorkbenchError
from workbench.formats.io.options import ReadOptions
from workbench.formats.io.source import read_blocks
from workbench.messages import Message, quoted, without

Sent = tuple[str, IO[bytes]]  # a file's name, as its sender gave it, and its content

_FAULTS_OF_A_NAME = (errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL)
_NO_NAME = re.compile(r"\.*|.*[\0-\x1f].*", re.S)
_NO_NAME_ON_WINDOWS = re.compile(r'(con|prn|aux|nul|com\d|lpt\d) *(\..*)?|.*[<>:"|?*].*', re.I)


@dataclass(frozen=True)
class Upload:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def files_folder(self) -> Path:
        return self.folder / "files"

    @property
    def files(self) -> list[Path]:
        return sorted(self.files_folder.iterdir())

    @property
    def teams_table(self) -> Path | None:
        return next((self.folder / "teams").iterdir(), None)

    @property
    def is_stale(self) -> bool:
        """Its import was killed, or nobody has touched it for a day."""
        return scratch.is_abandoned(self._mark if self._mark.exists() else self.folder)

    @property
    def _mark(self) -> Path:
        return self.folder / "in-use"

    def without_folders(self, text: str) -> str:
        """A message with the files' own names in place of their paths here."""
        for part in ("files", "teams"):
            text = without(text, f"{self.folder / part}{os.sep}")
        return text

    def as_sent(self, problems: Iterable[Problem]) -> list[Problem]:
        return [
            one._replace(file=self.without_folders(one.file), what=self.without_folders(one.what))
            for one in problems
        ]

    @contextmanager
    def own_names(self) -> Iterator[None]:
        """Errors that leave the block name the files as their sender did."""
        try:
            yield
        except InputError as error:
            raise InputError(self.as_sent(error.problems)) from None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """One import at a time. The files go if it succeeds, and otherwise stay for another try."""
        try:
            self._mark.mkdir()
        except (FileExistsError, FileNotFoundError):
            raise WorkbenchError("another import has taken these files; see its report") from None
        try:
            with scratch.held(self._mark), self.own_names():
                yield
        except BaseException:
            shutil.rmtree(self._mark, ignore_errors=True)
            raise
        self.discard()

    def in_utf8(self, usual: str, encodings: Mapping[str, str]) -> "Upload":
        """A copy to import, where some files, by name, have other than the usual encoding."""
        copy = Upload(self.folder / "utf-8")
        copy.discard()
        try:
            shutil.copytree(self.folder / "teams", copy.folder / "teams")
            copy.files_folder.mkdir()
            for path in self.files:
                options = ReadOptions(encodings.get(path.name, usual))
                with (copy.files_folder / path.name).open("wb") as file:
                    file.writelines(block for _, block in read_blocks(path, options))
        except OSError as error:
            raise _refusal(Message("convert the files"), error) from error
        return copy

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def stage(campaign: Path, files: Iterable[Sent], teams_table: Iterable[Sent] = ()) -> Upload:
    clear_stale(campaign)
    upload = Upload(_root(campaign) / secrets.token_hex(12))
    try:
        _save(files, upload.files_folder)
        _save(teams_table, upload.folder / "teams")
        if not upload.files:
            raise WorkbenchError("no file was sent; choose at least one")
    except BaseException:
        upload.discard()
        raise
    return upload


def find(campaign: Path, upload_id: str) -> Upload:
    if re.fullmatch("[0-9a-f]{24}", upload_id) and (_root(campaign) / upload_id).is_dir():
        return Upload(_root(campaign) / upload_id)
    raise NotFoundError("those files have been imported or cleared away")


def clear_stale(campaign: Path) -> None:
    for upload in map(Upload, _root(campaign).glob("*")):
        if upload.is_stale:
            upload.discard()


def _root(campaign: Path) -> Path:
    return campaign.with_name(f"{campaign.name}-uploads")


def _save(files: Iterable[Sent], folder: Path) -> None:
    name = ""
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir()
        for given, content in files:
            name = _own_name(given)
            with (folder / name).open("xb") as file:
                shutil.copyfileobj(content, file)
    except FileExistsError:
        raise WorkbenchError(
            "two of the files are called {name}; rename one", name=quoted(name)
        ) from None
    except OSError as error:
        action = Message("store {name}" if name else "store the files", name=quoted(name))
        raise _refusal(action, error) from error


def _refusal(action: str, error: OSError) -> WorkbenchError:
    what = Message("the server could not {action}: {reason}", action=action, reason=error.strerror)
    if error.errno in _FAULTS_OF_A_NAME:
        return WorkbenchError("{what}; rename the file", what=what)
    return StorageError("{what}; try again once its disk has free space", what=what)


def _own_name(given: str) -> str:
    # macOS sends Hangul as separate letters, which would equal no name that anybody types.
    name = unicodedata.normalize("NFC", re.split(r"[/\\]", given)[-1])
    if _NO_NAME.fullmatch(name) or (os.name == "nt" and _NO_NAME_ON_WINDOWS.fullmatch(name)):
        raise WorkbenchError(
            "{given} cannot be a file's name here; rename the file", given=quoted(given)
        )
    return name
