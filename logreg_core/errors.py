"""The error that every interface shows as a plain message."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy."""


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)
