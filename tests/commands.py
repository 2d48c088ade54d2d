"""Running the ``playtype`` command inside the test process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

from playtype.cli.main import main


@dataclass
class Ran:
    code: int
    out: str
    err: str


def playtype(*arguments, expect=0):
    out, err = io.TextIOWrapper(io.BytesIO(), write_through=True), io.StringIO()
    command = mock.patch.object(sys, "argv", ["playtype", *map(str, arguments)])
    with command, mock.patch("signal.signal"), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as exit:
            code = exit.code
    ran = Ran(code, out.buffer.getvalue().decode(), err.getvalue())
    assert ran.code == expect, ran.err
    return ran
