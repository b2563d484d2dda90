"""Typeset a rule. Only what the parser has accepted gets here, so no text can bring LaTeX of its own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from logreg_core.descent.typed.builtin import formula_of
from logreg_core.descent.typed.syntax import COMPARISONS, Node, parse

if TYPE_CHECKING:
    from logreg_core.descent.running.settings import Settings

GREEK = {"alpha", "beta", "gamma", "delta", "epsilon", "eta", "theta", "lambda", "mu", "rho", "sigma", "tau"}
SYMBOLS = {"*": r"\,", "<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"}
WRAPPERS = {
    "/": r"\frac{%s}{%s}",
    "sqrt": r"\sqrt{%s}",
    "abs": r"\left|%s\right|",
    "norm": r"\left\|%s\right\|",
    "dot": r"\left\langle %s, %s \right\rangle",
}
BINDING = dict.fromkeys(COMPARISONS, 0) | {"+": 1, "-": 1, "negative": 1, "*": 2, "/": 2, "**": 3}
TIGHTEST = 4


def equation_of(settings: Settings) -> str:
    """The update as lines of LaTeX, for gradient g and rate alpha."""
    method, lines = settings.method, [settings.method.equation]
    if text := settings.rule or formula_of(method):
        given = [] if settings.rule else [f"{symbol} = 0" for symbol in method.hyperparameters()]
        assignments = parse("\n".join([*given, text]))[len(given) :]
        rate = r"\text{rate}" if any(line.name == "alpha" for line in assignments) else r"\alpha"
        lines += [rf"{_name(line.name, rate)} \gets {_latex(line.value, rate)}" for line in assignments]
    if settings.l1:
        lines.append(r"w \gets \operatorname{sign}(w) \max\left(|w| - \alpha \lambda_1 / n, 0\right)")
    return r" \\ ".join(filter(None, lines))


def _name(name: str, rate: str) -> str:
    if name == "rate":
        return rate
    if name in GREEK:
        return "{\\" + name + "}"
    head, _, tail = name.partition("_")
    if len(head) == len(tail) == 1:
        return f"{{{head}_{tail}}}"
    return name if len(name) == 1 else r"\mathrm{" + name.replace("_", r"\_") + "}"


def _number(text: str) -> str:
    digits, _, exponent = text.lower().partition("e")
    if not exponent:
        return digits
    return ("" if digits == "1" else rf"{digits} \cdot ") + f"10^{{{int(exponent)}}}"


def _latex(node: Node, rate: str, at_least: int = 0) -> str:
    """In brackets, unless it binds `at_least` this tightly."""
    kind, operands, binding = node.kind, node.operands, BINDING.get(node.kind, TIGHTEST)
    if kind == "number":
        text, binding = _number(node.text), 2 if "e" in node.text.lower() else TIGHTEST
    elif kind == "name":
        text = _name(node.text, rate)
    elif kind in WRAPPERS:
        text = WRAPPERS[kind] % tuple(_latex(operand, rate) for operand in operands)
    elif kind == "negative":
        text = "-" + _latex(operands[0], rate, 2)
    elif kind == "**":
        text = f"{_latex(operands[0], rate, TIGHTEST)}^{{{_latex(operands[1], rate)}}}"
    elif kind in BINDING:
        left, right = (
            _latex(operands[0], rate, max(binding, 1)),
            _latex(operands[1], rate, min(binding + 1, 2)),
        )
        touching = kind == "*" and (right[0] in "0123456789." or right.startswith(r"\frac"))
        text = " ".join([left, r"\cdot" if touching else SYMBOLS.get(kind, kind), right])
    else:
        text = (
            rf"\operatorname{{{kind}}}\left({', '.join(_latex(operand, rate) for operand in operands)}\right)"
        )
    return text if binding >= at_least else rf"\left({text}\right)"
