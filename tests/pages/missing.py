import os

import pytest


def cannot_run(reason):
    """A browser is missing. CI installs them all, so there a skip would hide a fault."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
