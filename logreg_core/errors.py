"""The error that every interface shows as a plain message."""

from typing import TypeVar

Kind = TypeVar("Kind")


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy."""


def expect(value: object, kind: type[Kind], maker: str) -> Kind:
    if not isinstance(value, kind):
        raise InputError(f"Expected a {kind.__name__}, as made by {maker}, not a {type(value).__name__}.")
    return value


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
