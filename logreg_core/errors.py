"""The error that every interface shows as a plain message."""


class InputError(ValueError):
    """A file or setting cannot be used. The message names the cause and the remedy."""
