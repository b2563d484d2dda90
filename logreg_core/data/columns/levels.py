"""The levels of a category. Spellings of one word are merged; codes that only look alike are not."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from logreg_core.data.arrow import look_up
from logreg_core.data.columns.missing import NONE
from logreg_core.data.columns.raw import RawColumn
from logreg_core.data.doubts import Doubt
from logreg_core.data.labels import is_yes_or_no, label_key, tidied
from logreg_core.data.messages import count, listing, quote
from logreg_core.data.table import Column

Merge: TypeAlias = Literal["all", "words", "nothing"]

_MAX_MERGED_LEVELS = 10_000  # beyond this it is free text, which never becomes a feature
_INITIALS = ({"m", "f"}, {"m", "w"}, {"y", "n"}, {"j", "n"}, {"t", "f"})
_HAS_WORD = re.compile(r"[^\W\d_]{3}").search
_GENOTYPE = re.compile(r"(?:(\w)\1+\W?)+").fullmatch  # in lower case: aa, aabb
_WHOLE = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:\.0*)?").fullmatch


def as_category(raw: RawColumn, merge: Merge) -> Column:
    """The levels are sorted, and each has its commonest spelling."""
    codes, text = raw.cells.as_words()
    words: list[str] = text.to_pylist()
    counts = np.bincount(codes + 1, minlength=len(words) + 1)[1:].tolist()
    blank = np.append(raw.blank, np.zeros(len(words) - len(raw.blank), bool))
    filled = sorted(np.flatnonzero(~blank).tolist(), key=counts.__getitem__, reverse=True)
    key = label_key if len(filled) <= _MAX_MERGED_LEVELS else lambda word: (True, word)
    groups = defaultdict(list)
    for at in filled:
        groups[key(words[at])].append(at)
    initials = {label for _, label in groups} in _INITIALS
    levels: list[list[int]] = []  # the words of each
    unmerged: list[int] = []
    for _, group in sorted(groups.items()):
        if len(group) == 1 or merge == "all" or (merge == "words" and initials):
            levels.append(group)
            continue
        parts = _parts(group, words, merge)
        levels += parts
        if len(parts) > 1 and not unmerged:
            unmerged = [part[0] for part in parts]
    recoded = np.full(len(words), -1, np.int32)
    for number, level in enumerate(levels):
        for at in level:
            recoded[at] = number
    values, names = look_up(recoded, codes, -1), tuple(words[level[0]] for level in levels)
    missing, notes, doubts = int((values < 0).sum()), [], []
    if merged := [words[at] for level in levels for at in level[1:] if words[at] != words[level[0]]]:
        others = count(len(merged), "other spelling")
        notes.append(f"{quote(raw.name)}: {others} of a label merged ({listing(merged, 3)}).")
    if unmerged and merge == "words":
        sizes = ", ".join(f"{quote(words[at])} is in {count(counts[at], 'row')}" for at in unmerged[:4])
        doubts.append(Doubt("spellings", tuple(words[at] for at in unmerged), f"{sizes}."))
    if possible_names := np.flatnonzero(raw.possible_names).tolist():
        shown = tuple(words[at] for at in possible_names)
        rows = count(sum(counts[at] for at in possible_names), "row")
        others = listing([name for name in names if name not in shown], 4)
        doubts.append(Doubt("name", shown, f"It is in {rows}, beside {others}."))
    has_marker_as_level = (raw.markers & ~raw.blank).any()
    return Column(
        raw.name,
        "category",
        values,
        names,
        missing,
        notes=tuple(notes),
        declared=(NONE,) if has_marker_as_level else (),
        doubts=tuple(doubts),
    )


def _parts(group: list[int], words: Sequence[str], merge: Merge) -> list[list[int]]:
    """Splits words that differ only in case or in the spelling of a number into levels."""
    parts = defaultdict(list)
    for at in group:
        parts[tidied(words[at]) if merge == "words" else words[at]].append(at)
    if merge == "words" and _are_one_label(list(parts)):
        return [group]
    return [part for _, part in sorted(parts.items())]


def _are_one_label(spellings: Sequence[str]) -> bool:
    """True of yes, Yes and YES, and of 1 and 1.0. False of AA, Aa and aa, and of 3.1 and 3.10."""
    is_word, label = label_key(spellings[0])
    if not is_word:
        return all(map(_WHOLE, spellings))
    word = str(label)
    ordinary = (word.lower(), word.upper(), word.title(), word.capitalize())
    unusual = [spelling for spelling in spellings if spelling.replace("ß", "ss") not in ordinary]
    return is_yes_or_no(word) or bool(_HAS_WORD(word) and not _GENOTYPE(word) and len(unusual) <= 1)
