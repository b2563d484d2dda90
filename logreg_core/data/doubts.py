"""Cells whose meaning the file does not decide. They stay as written, and using their column asks."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from logreg_core.data.messages import Answer, Question, listing, quote

DoubtKind: TypeAlias = Literal["codes", "name", "scale", "words", "spellings"]


class Doubt(NamedTuple):
    """The kinds, by example: 999 among ages; "NA" among regions; "crew" among 1, 2 and 3; "pending" among
    measurements; "AA" beside "aa".
    """

    kind: DoubtKind
    values: tuple[str, ...]
    evidence: str  # it does not name the column, which may be renamed

    def question(self, column: str, declared: Sequence[str], is_target: bool) -> Question:
        """`declared` are the column's known codes, which must stay missing whatever the answer."""
        shown, name = listing(self.values, 4), quote(column)
        # Codes match in any case, and COLUMN=none would say the opposite.
        as_missing = tuple(f"{column}={'None' if value == 'none' else value}" for value in self.values)
        is_missing = Answer("A missing value", "missing", as_missing)
        as_written = tuple(f"{column}={code}" for code in dict.fromkeys(["none", *declared]))
        as_categories = Answer("Every value is a category", "categorical", (column,))
        if self.kind == "codes":
            asked = f"Does {' or '.join(self.values)} in {name} stand for no answer?"
            answers = [is_missing, Answer("A real value", "missing", as_written)]
            if len(self.values) > 1:
                answers += [
                    Answer(f"Only {value} is missing", "missing", (entry,))
                    for value, entry in zip(self.values, as_missing, strict=True)
                ]
        elif self.kind == "name":
            asked = f"Is {shown} in {name} a missing value, or a name?"
            answers = [is_missing, Answer("A name", "missing", as_written)]
        elif self.kind == "scale":
            asked = f"Is {shown} in {name} a missing value, or a category?"
            answers = [is_missing, as_categories]
        elif self.kind == "words":
            asked = f"Does {shown} in {name} stand for a missing value? If not, correct the file."
            answers = [Answer("A missing value", "numeric", (column,))]
            if not is_target:
                answers += [as_categories, Answer("Leave the column out", "exclude", (column,))]
        else:
            asked = f"Are {shown} in {name} different categories, or spellings of one?"
            answers = [
                Answer("Different categories", "categorical", (column,)),
                Answer("Spellings of one", "merge_spellings", (column,)),
            ]
        return Question(f"{asked} {self.evidence}", answers[0].setting, answers=answers)
