"""The levels of a category. Spellings of one word are merged; codes that only look alike are not."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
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
    counts = np.bincount(codes + 1, minlength=len(words) + 1)[1:]
    filled = np.flatnonzero(~np.append(raw.blank, np.zeros(len(words) - len(raw.blank), bool)))
    filled = filled[np.argsort(-counts[filled], kind="stable")]
    spellings = [words[at] for at in filled.tolist()]
    if len(spellings) > _MAX_MERGED_LEVELS:
        names, lookalikes, merged = tuple(sorted(set(spellings))), list[str](), list[str]()
        level_of = {name: number for number, name in enumerate(names)}
    else:
        levels, lookalikes = _levels(list(dict.fromkeys(spellings)), merge)
        names, merged = tuple(level[0] for level in levels), [word for level in levels for word in level[1:]]
        level_of = {word: number for number, level in enumerate(levels) for word in level}
    recoded = np.full(len(words), -1, np.int32)
    recoded[filled] = [level_of[word] for word in spellings]
    values, notes, doubts = look_up(recoded, codes, -1), [], []

    def rows_with(word: str) -> str:
        return count(int((values == level_of[word]).sum()), "row")

    if merged:
        others = count(len(merged), "other spelling")
        notes.append(f"{quote(raw.name)}: {others} of a label merged ({listing(merged, 3)}).")
    if lookalikes and merge == "words":
        sizes = ", ".join(f"{quote(word)} is in {rows_with(word)}" for word in lookalikes[:4])
        doubts.append(Doubt("spellings", tuple(lookalikes), f"{sizes}."))
    if unsure := tuple(words[at] for at in np.flatnonzero(raw.possible_names)):
        others = listing([name for name in names if name not in unsure], 4)
        doubts.append(Doubt("name", unsure, f"It is in {rows_with(unsure[0])}, beside {others}."))
    has_marker_as_level = (raw.markers & ~raw.blank).any()
    column = Column(raw.name, "category", values, names, int((values < 0).sum()), notes=tuple(notes))
    return replace(column, declared=(NONE,) if has_marker_as_level else (), doubts=tuple(doubts))


def _levels(spellings: Sequence[str], merge: Merge) -> tuple[list[list[str]], list[str]]:
    """The spellings of each level, and the first few levels that look alike but were kept separate."""
    groups = defaultdict(list)
    for spelling in spellings:
        groups[label_key(spelling)].append(spelling)
    merges_all = merge == "all" or (merge == "words" and {label for _, label in groups} in _INITIALS)
    levels: list[list[str]] = []
    lookalikes: list[str] = []
    for _, group in sorted(groups.items()):
        parts = [group] if merges_all or len(group) == 1 else _parts(group, merge)
        levels += parts
        if len(parts) > 1 and not lookalikes:
            lookalikes = [part[0] for part in parts]
    return levels, lookalikes


def _parts(group: list[str], merge: Merge) -> list[list[str]]:
    """Splits words that differ only in case or in the spelling of a number into levels."""
    parts = defaultdict(list)
    for word in group:
        parts[tidied(word) if merge == "words" else word].append(word)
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
