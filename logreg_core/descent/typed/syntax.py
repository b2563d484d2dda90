"""Parse a typed rule, and accept only its few forms."""

import math
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple, NoReturn

from logreg_core.errors import InputError, printable

MOST_CHARACTERS, MOST_DEPTH = 2000, 50
GIVEN = ("theta", "g", "rate", "t")
FUNCTIONS = {
    "sqrt": 1,
    "abs": 1,
    "sign": 1,
    "exp": 1,
    "log": 1,
    "norm": 1,
    "min": 2,
    "max": 2,
    "dot": 2,
    "where": 3,
}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# What people write for these in other languages and in textbooks.
SPELLINGS = {
    "g": ("grad", "grads", "gradient", "dtheta", "dw"),
    "rate": ("alpha", "α", "lr", "eta", "η", "learning_rate"),
    "theta": ("w", "θ", "weights", "params"),
    "max": ("maximum",),
    "min": ("minimum",),
    "log": ("ln",),
    "**": ("^", "pow", "power"),
    "*": ("×", "·"),
    "-": ("−",),
    "=": ("←",),
    "dot(a, b)": ("@", "sum"),
    "where(condition, a, b)": ("if", "?"),
}
LONG_SPELLING = 7  # letters from which a near miss is likely to be a slip
# Textbooks' names for hyperparameters, which are one letter from each other and from "theta".
CONSTANTS = re.compile(
    r"(beta|gamma|delta|zeta|rho|mu|eps|epsilon|lam|lambda|decay|momentum)_?[0-9]*", re.IGNORECASE
)
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[A-Za-z][A-Za-z0-9_]*(?:\.[A-Za-z_]\w*)*)"
    r"|(?P<symbol>\*\*|[-+*/<>=!]=|[-+*/<>=(),;])"
    r"|(?P<other>\w+|\S)"
)


class RuleError(InputError):
    """A mistake in a typed rule. `line` counts from 1."""

    def __init__(self, line: int, word: str, problem: str, suggestion: str) -> None:
        super().__init__(f"Line {line} of the rule: {problem} {suggestion}")
        self.line, self.word, self.problem, self.suggestion = line, word, problem, suggestion

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (self.line, self.word, self.problem, self.suggestion)


class Node(NamedTuple):
    """A number, a name, or an operator or function with its operands."""

    kind: str  # "number", "name", "negative", an operator such as "+", or a function such as "sqrt"
    operands: tuple["Node", ...] = ()
    text: str = ""  # of a number or a name
    depth: int = 0

    def names(self) -> Iterator[str]:
        if self.kind == "name":
            yield self.text
        for operand in self.operands:
            yield from operand.names()


class Assignment(NamedTuple):
    name: str
    value: Node
    line: int


def _quoted(word: str) -> str:
    return f'"{printable(word[:40])}"'


def _did_you_mean(word: str, known: list[str], otherwise: str) -> str:
    """A short spelling must match exactly: "beta" is a name of its own, and no slip for "eta"."""
    word = word.rpartition(".")[2].lower()
    meanings = {spelling: meant for meant, spellings in SPELLINGS.items() for spelling in spellings}
    meanings |= {name: name for name in known}
    candidates = [*known, *(name for name in meanings if name == word or len(name) >= LONG_SPELLING)]
    close = get_close_matches(word, candidates, 1, 0.7)
    return f'Did you mean "{meanings[close[0]]}"?' if close else otherwise


def _hint_for_unknown(name: str, known: list[str]) -> str:
    define = f'it a value on an earlier line, as in "{printable(name[:40])} = 0.9".'
    if CONSTANTS.fullmatch(name):
        return f"Give {define}"
    guess = _did_you_mean(name, known, "")
    return f"{guess} If not, give {define}" if guess else f"Use one of {', '.join(GIVEN)}, or give {define}"


class _Line:
    """Recursive descent over one line, from the loosest operators to the tightest. They bind as Python's do."""

    def __init__(self, text: str, number: int) -> None:
        self.number, self.nesting, self.last = number, 0, ""
        self.tokens = [
            ("end", ""),
            *reversed([(token.lastgroup or "", token[0]) for token in _TOKEN.finditer(text)]),
        ]

    @property
    def next(self) -> str:
        return self.tokens[-1][1]

    def take(self) -> str:
        self.last = self.tokens.pop()[1]
        return self.last

    def fail(self, word: str, problem: str, suggestion: str) -> NoReturn:
        raise RuleError(self.number, word, f"{_quoted(word)} {problem}", suggestion)

    def unexpected(self, suggestion: str) -> NoReturn:
        kind, word = self.tokens[-1]
        if kind == "end":
            self.fail(self.last, "cannot end a line.", suggestion)
        if kind == "other":
            suggestion = "A rule has only names, numbers, + - * / **, comparisons and brackets."
        elif kind != "symbol" or word == "(":
            suggestion = 'Put an operator such as "*" before it.' if suggestion == "" else suggestion
        self.fail(word, "is not expected here.", _did_you_mean(word, [], suggestion or "Remove it."))

    def assignments(self) -> Iterator[Assignment]:
        while self.next:
            if self.next == ";":
                self.take()
                continue
            yield self.assignment()
            if self.next not in (";", ""):
                self.unexpected("")

    def assignment(self) -> Assignment:
        shape = 'Each line assigns to a name, as in "theta = theta - rate*g".'
        if self.tokens[-1][0] != "name" or "." in self.next:
            self.unexpected(shape)
        name = self.take()
        if name in FUNCTIONS:
            self.fail(name, "is a function, so it cannot be assigned to.", "Choose another name.")
        if self.next not in ("=", "+=", "-=", "*=", "/="):
            self.fail(name, 'must be followed by "=".', shape)
        operator, value = self.take()[:-1], self.comparison()
        return Assignment(
            name, self.node(operator, Node("name", text=name), value) if operator else value, self.number
        )

    def node(self, kind: str, *operands: Node) -> Node:
        depth = 1 + max(operand.depth for operand in operands)
        self.limit(depth)
        return Node(kind, operands, depth=depth)

    def limit(self, depth: int) -> None:
        if depth > MOST_DEPTH:
            self.fail(
                self.last, f"is nested more than {MOST_DEPTH} deep.", "Split the line into shorter ones."
            )

    def comparison(self) -> Node:
        left = self.sum()
        return self.node(self.take(), left, self.sum()) if self.next in COMPARISONS else left

    def sum(self) -> Node:
        left = self.product()
        while self.next in ("+", "-"):
            left = self.node(self.take(), left, self.product())
        return left

    def product(self) -> Node:
        left = self.signed()
        while self.next in ("*", "/"):
            left = self.node(self.take(), left, self.signed())
        return left

    def signed(self) -> Node:
        self.nesting += 1
        self.limit(self.nesting)
        if self.next in ("+", "-"):
            found = self.signed() if self.take() == "+" else self.node("negative", self.signed())
        else:
            found = self.atom()
            if self.next == "**":
                found = self.node(self.take(), found, self.signed())
        self.nesting -= 1
        return found

    def atom(self) -> Node:
        kind = self.tokens[-1][0]
        if kind == "number":
            if math.isinf(float(self.next)):
                self.fail(self.next, "is too large a number.", "Keep numbers below 1e308.")
            return Node("number", text=self.take())
        if kind == "name":
            name = self.take()
            return self.function(name) if self.next == "(" or name in FUNCTIONS else Node("name", text=name)
        if self.next != "(":
            self.unexpected("A number, a name or a bracket must follow the operator.")
        self.take()
        inside = self.comparison()
        self.close()
        return inside

    def function(self, name: str) -> Node:
        if name not in FUNCTIONS:
            listed = f'The functions are {", ".join(FUNCTIONS)}; to multiply, write "*".'
            self.fail(name, "is not a function.", _did_you_mean(name, list(FUNCTIONS), listed))
        example = f'Write "{name}({", ".join("abc"[: FUNCTIONS[name]])})".'
        if self.next != "(":
            self.fail(name, "is a function.", example)
        operands: list[Node] = []
        while not operands or self.next == ",":
            self.take()
            operands.append(self.comparison())
        self.close()
        if len(operands) != FUNCTIONS[name]:
            self.fail(name, f"takes {FUNCTIONS[name]}, not {len(operands)}, values.", example)
        return self.node(name, *operands)

    def close(self) -> None:
        if self.next in (";", ""):
            self.fail("(", "is never closed.", 'Add a ")" on the same line.')
        if self.next != ")":
            self.unexpected("")
        self.take()


@lru_cache(maxsize=64)
def parse(text: str) -> tuple[Assignment, ...]:
    if len(text) > MOST_CHARACTERS:
        line = text.count("\n", 0, MOST_CHARACTERS) + 1
        raise RuleError(line, "", f"It is longer than {MOST_CHARACTERS:,} characters.", "Shorten it.")
    lines = [_Line(line.partition("#")[0], number) for number, line in enumerate(text.split("\n"), 1)]
    assignments = tuple(assignment for line in lines for assignment in line.assignments())
    known = [*GIVEN, *(assignment.name for assignment in assignments)]
    for assignment in assignments:
        for name in assignment.value.names():
            if name not in known:
                hint = _hint_for_unknown(name, known)
                raise RuleError(assignment.line, name, f"{_quoted(name)} is never given a value.", hint)
    if "theta" not in known[len(GIVEN) :]:
        line, word = (assignments[-1].line, assignments[-1].name) if assignments else (1, "")
        raise RuleError(
            line, word, 'Nothing assigns to "theta".', 'End with a line such as "theta = theta - rate*g".'
        )
    return assignments
