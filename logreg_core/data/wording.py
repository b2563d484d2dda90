"""How the user's own text, and counts, appear in notes and messages."""

from collections.abc import Sequence

from logreg_core.errors import printable

_LONGEST_QUOTE = 60


def quote(text: object) -> str:
    """In double quotes, cut short if long, and with nothing that a terminal would act on."""
    shown = str(text)
    if len(shown) > _LONGEST_QUOTE:
        shown = shown[: _LONGEST_QUOTE - 3] + "..."
    return f'"{printable(shown)}"'


def listing(items: Sequence[object], limit: int = 12) -> str:
    shown = ", ".join(map(quote, items[:limit]))
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
