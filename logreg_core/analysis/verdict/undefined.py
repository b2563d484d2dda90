"""Find the operation at which a typed rule has no value, such as a division by zero.

A guard changes an operation only where it has no value. So if the guarded rule gets past the update at which
the run ended, that operation is what ended it.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from logreg_core.cancelling import Cancel, check
from logreg_core.descent.running.run import Run
from logreg_core.descent.running.trainer import Trainer
from logreg_core.descent.typed.syntax import COMPARISONS, FUNCTIONS, Node, parse
from logreg_core.errors import InputError
from logreg_core.memo import per_object

# How tightly each operator binds. Names, numbers and functions bind tighter than all of them.
_PRECEDENCE = dict.fromkeys(COMPARISONS, 0) | {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 3, "**": 4}
_ATOM = 5


class Guard(NamedTuple):
    line: int
    operation: Node
    operand: int  # which of the operation's operands it replaces
    replacement: str
    fault: str  # completes "The rule ..."
    label: str


class Undefined(NamedTuple):
    explanation: str
    label: str
    guarded_rule: str


@per_object
def find_undefined(run: Run, *, cancel: Cancel | None) -> Undefined | None:
    rule = run.settings.rule
    if not rule or run.stop_reason != "overflow":
        return None
    guards = list(dict.fromkeys(guard for step in parse(rule) for guard in _guards(step.value, step.line)))
    if not guards:
        return None
    # The run keeps its last finite state, which in small batches can be up to an epoch before the failure.
    horizon = run.iterations + run.settings.updates_per_epoch(len(run.data.y)) + 1
    failure = _overflows_at(run, rule, horizon, cancel)
    if failure is None:
        return None

    def suffice(chosen: list[Guard]) -> bool:
        return not _overflows_at(run, _guarded(rule, chosen), failure, cancel)

    try:
        if suffice([]) or not suffice(guards):
            return None
        for guard in tuple(guards):
            if suffice(others := [other for other in guards if other != guard]):
                guards = others
    except InputError:  # with its guards, the rule is too long or too deeply nested
        return None
    first = guards[0]
    where = f'"{_text(first.operation)}" on line {first.line}'
    return Undefined(f"The rule {first.fault}, in {where}.", first.label, _guarded(rule, guards))


def _overflows_at(run: Run, rule: str, horizon: int, cancel: Cancel | None) -> int | None:
    """The number of updates after which this rule overflows, if it does within the horizon."""
    trainer = Trainer(run.data, run.resolved.but(rule=rule, stop="iterations", threshold=horizon))
    trainer.advance(horizon, cancel)
    check(cancel)
    return max(trainer.updates, 1) if trainer.result().stop_reason == "overflow" else None


def _guards(node: Node, line: int) -> Iterator[Guard]:
    for operand in node.operands:
        yield from _guards(operand, line)
    by_zero = "divides by zero", "Guard the division"
    if node.kind == "/":
        yield Guard(line, node, 1, "where({0} == 0, 1, {0})", *by_zero)
    elif node.kind == "sqrt":
        yield Guard(line, node, 0, "abs({0})", "takes the root of a negative number", "Guard the root")
    elif node.kind == "log":
        fault = "takes the logarithm of a number that is not above zero"
        yield Guard(line, node, 0, "where({0} > 0, {0}, 1)", fault, "Guard the logarithm")
    elif node.kind == "**":
        exponent = node.operands[1]
        size = exponent.operands[0] if exponent.kind == "negative" else exponent
        if size.kind == "number" and size is not exponent:
            yield Guard(line, node, 0, "where({0} == 0, 1, {0})", *by_zero)
        if size.kind == "number" and float(size.text) % 1:
            yield Guard(line, node, 0, "abs({0})", "takes the root of a negative number", "Guard the root")


def _guarded(rule: str, guards: Collection[Guard]) -> str:
    """Only the lines that get a guard are written anew, and they keep their comments."""
    lines = rule.split("\n")
    for line in {guard.line for guard in guards}:
        own = [guard for guard in guards if guard.line == line]
        code = "; ".join(
            f"{step.name} = {_text(step.value, own)}" for step in parse(rule) if step.line == line
        )
        _, mark, comment = lines[line - 1].partition("#")
        lines[line - 1] = f"{code}  {mark}{comment}".rstrip()
    return "\n".join(lines)


def _text(node: Node, guards: Collection[Guard] = (), least_precedence: int = 0) -> str:
    """The node as it could be typed, in brackets if it binds less tightly than its place needs."""
    if not node.operands:
        return node.text
    precedence = _PRECEDENCE.get(node.kind, _ATOM)

    def operand(at: int, least: int) -> str:
        own = [guard for guard in guards if (guard.operation, guard.operand) == (node, at)]
        text = _text(node.operands[at], guards, 1 if own else least)
        for guard in own:
            text = guard.replacement.format(text)
        return text

    if node.kind in FUNCTIONS:
        return f"{node.kind}({', '.join(operand(at, 0) for at in range(len(node.operands)))})"
    if node.kind == "negative":
        text = f"-{operand(0, precedence)}"
    else:
        left = precedence + 1 if node.kind in ("**", *COMPARISONS) else precedence
        sign = node.kind if precedence > 1 else f" {node.kind} "
        text = f"{operand(0, left)}{sign}{operand(1, precedence + 1)}"
    return text if precedence >= least_precedence else f"({text})"
