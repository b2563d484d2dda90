"""Lists in sentences."""

from collections.abc import Sequence


def abridged(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """The first few items, and how many more there are: "a, b and 3 more"."""
    shown = separator.join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
