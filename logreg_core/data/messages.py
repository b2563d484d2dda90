"""Questions, errors for damaged input, and how the user's own text appears in them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from logreg_core.errors import InputError, printable
from logreg_core.wording import abridged

_LONGEST_QUOTE = 60


class Question(InputError):
    """The table can be used once the option `setting` is given. `candidates` are its likely values."""

    def __init__(self, message: str, setting: str = "", candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.setting, self.candidates = setting, tuple(candidates)


@contextmanager
def validating(message: str) -> Iterator[None]:
    """Around the reading of foreign data: whichever way it fails becomes one plain message."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        raise InputError(message) from error


def require(condition: object) -> None:
    if not condition:
        raise ValueError("not valid")


def strings(items: object) -> tuple[str, ...]:
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise TypeError("not a list of strings")
    return tuple(items)


def quote(text: object) -> str:
    """In double quotes, cut short if long, and with nothing that a terminal would act on."""
    shown = str(text)
    if len(shown) > _LONGEST_QUOTE:
        shown = shown[: _LONGEST_QUOTE - 3] + "..."
    return f'"{printable(shown)}"'


def listing(items: Sequence[object], limit: int = 12) -> str:
    return abridged([quote(item) for item in items], limit)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
