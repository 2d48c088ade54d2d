import os
import shutil
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def _absent(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference material beside the checkout."""
    if not (SHARED / "data").is_dir():
        _absent("../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def data(shared):
    return shared / "data"


@pytest.fixture(scope="session")
def tool():
    """Finds a program on the PATH. A test that lacks one skips, except in CI."""
    return lambda name: shutil.which(name) or _absent(name)


@pytest.fixture(scope="session")
def installed():
    """Imports an optional package. A test that lacks one skips, except in CI."""
    return lambda name: import_module(name) if find_spec(name.partition(".")[0]) else _absent(name)


@pytest.fixture
def frequent_switches():
    """Makes threads take turns so often that a race shows."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(usual)
