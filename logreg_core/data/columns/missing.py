"""What stands for a missing value: the codes that the user or the file declares, and those to ask about."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from logreg_core.arrays import Floats, Mask
from logreg_core.data.arrow import look_up, to_arrow
from logreg_core.data.cells import Cells, spell
from logreg_core.data.doubts import Doubt
from logreg_core.data.labels import find_labels, label_key, match_name
from logreg_core.data.messages import Question, count, listing, quote

NONE = "none"  # as a code: only empty cells are missing
# Words that say so themselves. The pattern means the same to Python's `re` and to Arrow's RE2.
NO_ANSWER = (
    r"(?i:[\[(<]?(?:unknown|unk|missing(?: .*)?|n\.?/?a\.?|dk|tb[acd]"
    r"|refus.*|declined.*|prefer not.*|(?:valid |legitimate )?skip(?:ped)?|inapplicable|iap"
    r"|withheld|undefined|unavailable|unspecified"
    r"|(?:do ?n[o'’]?t|does not|did not) (?:know|answer|apply).*|no (?:answer|response|data|reply|value).*"
    r"|not (?:applicable|available|asked|answered|ascertained|known|stated|given|recorded|reported|measured"
    r"|provided|specified|in universe).*|k\.? ?a\.?|keine angabe|wei(?:ß|ss) nicht|fehlt|unbekannt|verweigert"
    r"|inconnu|manquant|ne sait pas|nsp|desconocido|no sabe.*|no contesta|ns/nc|缺失|未知|缺考|不详|不明)[\])>]?)"
)
COUNT_NAME = re.compile(
    r"(?i)(^|[\W_])(freq\w*|counts?|n|num|number|cases|total|anzahl)($|[\W_])|频数|人数"
).search

_SAYS_NO_ANSWER = re.compile(NO_ANSWER).fullmatch
_NINES = [int("9" * digits) for digits in range(2, 10)]
_SURE = [*_NINES, 999.9, 9999.9, *(-nines - end for nines in _NINES for end in (0, 0.9, 0.99))]
_OTHERS = [code for nines in _NINES for code in (nines - 1, nines - 2, nines // 9 * 8, nines // 9 * 7)]
_CODES = [*_SURE, *_OTHERS, *(-code for code in _OTHERS), -9, -8, -7]


def split_entry(entry: str, names: Mapping[str, int]) -> tuple[int | None, str]:
    """COLUMN=CODE as the column's position and the code. Any other entry is a code for all columns."""
    for at in reversed(range(len(entry))):
        if entry[at] == "=" and (name := match_name(entry[:at], names)):
            return names[name], entry[at + 1 :].strip()
    return None, entry


def declared_codes(
    entries: Sequence[str], names: Mapping[str, int], width: int, strict: bool
) -> list[list[str]]:
    """The option `missing`, by column. If `strict`, an entry must not name a column that is not there."""
    codes: list[list[str]] = [[] for _ in range(width)]
    for entry in entries:
        position, code = split_entry(entry, names)
        if position is None and (named := re.match(r"(.*\w[^=<>]*)=.", entry)):
            if not strict:
                continue
            reason = f"The code {quote(entry)} is for a column {quote(named[1])}, which is not there."
            raise Question(f"{reason} Choose from {listing(list(names))}.", "missing")
        for column in codes if position is None else [codes[position]]:
            column.append(NONE if code.lower() == NONE and (position is None or code == NONE) else code)
    return codes


def labelled_codes(values: Floats, labels: Mapping[float, str]) -> list[float]:
    """The values whose label, such as "Refused", says that there is no answer.

    Among categories, "Refused" may be one like the others. It is none if its code is set apart from theirs.
    """
    codes = [code for code, label in labels.items() if _SAYS_NO_ANSWER(label.lstrip("-0123456789.:[] "))]
    others = np.unique(values[~np.isin(values, codes) & ~np.isnan(values)]) if codes else values[:0]
    if len(others) == 1 or (len(others) and np.isin(others, list(labels)).all()):
        return [code for code in codes if code < min(0, others[0]) or code > others[-1] + 2]
    return codes


def numbers_among(codes: Sequence[str]) -> list[float]:
    keys = (label_key(code.replace(",", ".")) for code in codes)
    return [float(key) for is_word, key in keys if not is_word]


def without_codes(cells: Cells, codes: Sequence[str]) -> Cells:
    """The same cells, emptied where they hold one of the codes as a number or a word."""
    numbers = cells.numbers
    if not cells.dated:
        numbers = np.where(np.isin(numbers, numbers_among(codes)), np.nan, numbers)
    if cells.codes is None:
        return replace(cells, numbers=numbers)
    kept = look_up(np.array(find_labels(cells.words.to_pylist(), codes)) < 0, cells.codes, False)
    rest = Cells.of(pa.DictionaryArray.from_arrays(to_arrow(cells.codes, kept), cells.words))
    return replace(cells, numbers=numbers, codes=rest.codes, words=rest.words)


def doubt_about_codes(
    name: str, values: Floats, codes: list[float], labels: Mapping[float, str]
) -> Doubt | None:
    """Which of the found `codes` and of the labelled values may stand for no answer, and why."""
    if codes and _are_counts(name, values, codes):
        codes = []
    if labels:
        codes = sorted({*codes, *_labelled_outliers(values, labels)})
    if not codes:
        return None
    coded = np.isin(values, codes)
    low, high = np.nanmin(values[~coded]), np.nanmax(values[~coded])
    evidence = f"It is in {int(coded.sum()):,} of {count(len(values), 'row')}"
    if named := [labels[code] for code in codes if code in labels]:
        evidence += f", with the label {listing(named, 4)}"
    evidence += f". The other values run from {low:,.6g} to {high:,.6g}."
    return Doubt("codes", tuple(map(spell, codes)), evidence)


def find_codes(values: Floats, low: float, high: float) -> list[float]:
    """Numbers such as 999 that a minority of the values hold, far outside the rest, given the extremes."""
    if low not in _CODES and high not in _CODES:
        return []
    first = values[:1000][~np.isin(values[:1000], _CODES) & ~np.isnan(values[:1000])]
    if len(first) and not _far(np.array([low, high]), first.min(), first.max()).any():
        return []
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    is_code = np.isin(distinct, _CODES)
    if len(usual := distinct[~is_code]) < 2:
        return []
    likely = is_code & _far(distinct, usual[0], usual[-1]) & (np.isin(distinct, _SURE) | (counts > 1))
    # A code fills its column's width. A rare 9999999 among small numbers is a stray value instead.
    in_width = np.abs(distinct) / 1000 < max(100, -usual[0], usual[-1])
    likely &= in_width | (counts >= max(5, len(values) / 100))
    return distinct[likely].tolist() if 2 * counts[likely].sum() < counts.sum() else []


def _far(values: Floats, low: float, high: float) -> Mask:
    margin = 2 * (float(high) - float(low))
    return (values > float(high) + margin) | (values < (0 if low >= 0 else float(low) - margin))


def _are_counts(name: str, values: Floats, codes: Sequence[float]) -> bool:
    """Counts have a long tail, in which a 99 is as rare as its neighbours. A code piles up instead."""
    distinct, sizes = np.unique(values[~np.isnan(values)], return_counts=True)
    is_code = np.isin(distinct, codes)
    if distinct[0] < 0 or (distinct % 1).any() or sizes[is_code].max() >= max(5, len(values) / 100):
        return False
    is_flag = distinct[~is_code].max() <= 1
    mostly_zero = distinct[0] == 0 and 2 * sizes[0] >= sizes.sum()
    tails_off = distinct[sizes.argmax()] <= 1 and len(distinct) > 8
    return bool(COUNT_NAME(name) or (not is_flag and (mostly_zero or tails_off)))


def _labelled_outliers(values: Floats, labels: Mapping[float, str]) -> list[float]:
    """Labelled values that lie away from the unlabelled ones, as the two ends of a scale do not."""
    plain = values[~np.isin(values, list(labels)) & ~np.isnan(values)]
    if not len(plain):
        return []
    used = np.intersect1d(list(labels), values)
    above = (used > plain.max() + 1) & (np.isin(used, _CODES) | _far(used, plain.min(), plain.max()))
    below = (used < min(0, plain.min())) & ((plain.min() >= 0) | _far(used, plain.min(), plain.max()))
    return list(used[above | below].tolist())
