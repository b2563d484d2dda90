"""Words in a column of numbers: when they are missing values, and when only the user can tell."""

import numpy as np

from logreg_core.arrays import Mask
from logreg_core.data.arrow import matches, to_arrow
from logreg_core.data.columns.missing import NO_ANSWER
from logreg_core.data.columns.raw import SHORT_SCALE, RawColumn
from logreg_core.data.doubts import Doubt
from logreg_core.data.messages import count

NOT_MEASURED = r"(?i:absent|abs|blank|empty|error|err|invalid|n\.?/?d\.?)"  # but a point of a short scale


def doubt_about_words(raw: RawColumn, unread: Mask) -> Doubt | None:
    """`unread` are the words that give no number. A lone remark among measurements only fills a gap."""
    words = raw.cells.words
    unclear = unread & ~matches(words, NO_ANSWER)
    numbers = int(raw.counts[raw.numerals.readable & ~unread].sum()) + raw.bare_numbers
    is_scale = raw.distinct_numbers <= min(SHORT_SCALE, numbers / 2) or not numbers
    if not is_scale:
        unclear &= ~matches(words, NOT_MEASURED)
    cells = int(raw.counts[unclear].sum())
    is_remark = cells == 1 and not is_scale and not matches(words, r"(?s:.*\d.*)")[unclear].any()
    if not cells or is_remark:
        return None
    commonest = np.argsort(-raw.counts[unclear], kind="stable")[:50]
    shown = tuple(words.filter(to_arrow(unclear)).take(to_arrow(commonest)).to_pylist())
    evidence = f"It is in {count(cells, 'row')}, and {numbers:,} hold a number."
    return Doubt("scale" if is_scale else "words", shown, evidence)


def doubt_about_infinities(rows: int) -> Doubt:
    """A ratio that is infinite is its column's most extreme value, and the median would be far from it."""
    return Doubt(
        "words", ("inf",), f"An infinite value is in {count(rows, 'row')}, and no model can compute with it."
    )
