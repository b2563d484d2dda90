"""Rules to start from: each built-in optimiser, read off its own definition, and a few others."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from logreg_core.descent.rule import Rule
from logreg_core.descent.typed.syntax import RuleError, parse

if TYPE_CHECKING:
    from logreg_core.descent.running.settings import Settings

STARTERS = {
    "AMSGrad": "m = 0.9*m + 0.1*g\ns = 0.99*s + 0.01*g**2\ntop = max(top, s)\n"
    "theta = theta - rate*m/(sqrt(top) + 1e-8)",
    "Gradient clipping": "limit = 0.1\ntheta = theta - rate*g*min(1, limit/norm(g))",
    "Sign descent": "theta = theta - rate*sign(g)/t",
    "Barzilai-Borwein": "s = theta - last_theta\ny = g - last_g\nlast_theta = theta\nlast_g = g\n"
    "step = where((t > 1)*dot(s, y) > 0, dot(s, s)/dot(s, y), rate)\ntheta = theta - step*g",
}


def formula_of(method: type[Rule]) -> str | None:
    """`direction` in the rule language, without values for its hyperparameters. None if it has no such form."""
    if method.prepare is not Rule.prepare or method.look_ahead is not Rule.look_ahead:
        return None
    if set(method.declared) & set(method.direction.__code__.co_varnames):
        return None  # m and self.m would become one name
    return _as_text(method.direction, tuple(method.hyperparameters()))


@cache
def _as_text(direction: Callable[..., object], hyperparameters: tuple[str, ...]) -> str | None:
    definition = ast.parse(textwrap.dedent(inspect.getsource(direction))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    lines = []
    for statement in definition.body:
        if isinstance(statement, ast.Return) and statement.value:
            step = ast.BinOp(ast.Name("rate"), ast.Mult(), statement.value)
            lines.append(f"theta = theta - {ast.unparse(step)}")
        elif not isinstance(statement, ast.Expr):
            lines.append(ast.unparse(statement))
    text = re.sub(r"\b(self|np|math)\.|\[j\]|(?<=\bm(?:ax|in))imum\b", "", "\n".join(lines))
    text = re.sub(r"\bdecayed\((\w+), t\)", r"\1**t", text)
    text = re.sub(r" (\*\*|[*/]) ", r"\1", text)
    try:
        parse("".join(f"{symbol} = 0\n" for symbol in hyperparameters) + text)
    except RuleError:
        return None
    return text


def text_of(settings: Settings) -> str | None:
    """The rule that these settings train with, as text to edit. Resolved settings give the values that auto chose."""
    if settings.rule or (formula := formula_of(settings.method)) is None:
        return settings.rule
    lines = []
    for symbol, declared in settings.method.hyperparameters().items():
        value = getattr(settings, declared.name)
        if value is None:
            value = settings.method.automatic_settings(noisy=settings.batch_size is not None)[declared.name]
        lines.append(f"{symbol} = {declared.option.show(value)}")
    return "\n".join([*lines, formula])
