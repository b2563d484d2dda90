"""The open questions about a table, each with the flags that answer it."""

import csv
import io
import shlex

from logreg_core.data.messages import Answer, Question


def flag_of(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def lines_of(raised: Question) -> list[str]:
    lines = [f"The table leaves {len(raised.questions)} questions open."] if raised.others else []
    for question in raised.questions:
        if raised.others:
            lines.append("")
        if question.answers or not question.setting:
            lines.append(question.text)
        else:
            lines.append(f"{question.text} The flag is {flag_of(question.setting)}.")
        width = max((len(answer.label) for answer in question.answers), default=0) + 1
        lines += [f"    {answer.label + ':':{width}}  {_typed(answer)}" for answer in question.answers]
    return lines


def _typed(answer: Answer) -> str:
    """As it can be pasted into a shell."""
    value = answer.value
    if isinstance(value, tuple):
        text = io.StringIO()
        csv.writer(text, lineterminator="").writerow(value)
        value = text.getvalue()
    return f"{flag_of(answer.setting)}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"
