"""Errors in files, as a command words them."""

import re
from contextlib import contextmanager

import pytest

from workbench.cli.wording import worded
from workbench.errors import InputError


@contextmanager
def refused(pattern):
    with pytest.raises(InputError) as raised:
        yield
    assert re.search(pattern, worded(raised.value)), worded(raised.value)
