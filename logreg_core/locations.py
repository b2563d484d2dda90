"""Where the dashboard and the samples are: inside the package once installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled" / "app.py").exists() else _PACKAGE.parent
SAMPLES_FOLDER = ROOT / "data"
