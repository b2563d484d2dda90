"""Declared settings as the text of an address, and back."""

import base64
import csv
import io
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from logreg_core.errors import InputError
from logreg_core.options import Declared, Option

Kind = TypeVar("Kind", bound=Declared)
Address = dict[str, str]

PACKED = "packed"
LONGEST_PLAIN = 4000  # servers refuse very long addresses, which a wide table's features would make
LONGEST_UNPACKED = 2_000_000


def spell(declared: Option, value: Any) -> str:
    """Text that `declared.clean` turns back into the value."""
    if not (declared.many and declared.kind is str and value):
        return declared.show(value)
    awkward = any(not part or part != part.strip() for part in value)
    line = io.StringIO()
    csv.writer(line, lineterminator="", quoting=csv.QUOTE_ALL if awkward else csv.QUOTE_MINIMAL).writerow(
        value
    )
    return line.getvalue()


def of(chosen: Declared, prefix: str = "") -> Address:
    """Only what differs from the defaults."""
    return {prefix + name: spell(chosen.options()[name], value) for name, value in chosen.changed().items()}


def read(base: Kind, address: Mapping[str, str], prefix: str = "") -> tuple[Kind, list[str]]:
    """`base` with the address's values, and what was wrong with those that had to be left out."""
    given, complaints = {}, []
    for name, declared in base.options().items():
        try:
            if (text := address.get(prefix + name)) is not None and (text or declared.many):
                given[name] = declared.clean(text)
        except InputError as problem:
            complaints.append(str(problem))
    with suppress(InputError):
        return (base.but(**given) if given else base), complaints
    for name, value in given.items():  # some of them clash
        try:
            base = base.but(**{name: value})
        except InputError as problem:
            complaints.append(str(problem))
    return base, complaints


def packed(address: Address) -> Address:
    query = urlencode(address)
    if len(query) <= LONGEST_PLAIN:
        return address
    return {PACKED: base64.urlsafe_b64encode(zlib.compress(query.encode(), 9)).decode()}


def unpacked(address: Mapping[str, str]) -> Address:
    if PACKED not in address:
        return dict(address)
    try:
        query = zlib.decompressobj().decompress(base64.urlsafe_b64decode(address[PACKED]), LONGEST_UNPACKED)
        return parse(query.decode())
    except (ValueError, zlib.error) as error:
        raise InputError("This link is damaged; ask for it again.") from error


def parse(query: str) -> Address:
    return dict(parse_qsl(query, keep_blank_values=True))
