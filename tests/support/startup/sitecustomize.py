"""Lets the applications of a test session share compiled templates, in any process.

Compiling them is most of the work of a short-lived server. Python runs a module of this name as it
starts, so it also reaches the server's worker.
"""

import os

from flask import Flask
from jinja2 import FileSystemBytecodeCache

Flask.jinja_options = {"bytecode_cache": FileSystemBytecodeCache(os.environ["COMPILED_TEMPLATES"])}
