"""Run a typed rule. It becomes a list of instructions for one compiled interpreter, so no rule is ever compiled."""

import math
from collections.abc import Callable
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logreg_core.arrays import Floats
from logreg_core.descent.typed.syntax import GIVEN, Node, parse
from logreg_core.fast.elementary import decayed
from logreg_core.fast.machine import compiled
from logreg_core.fast.products import dot
from logreg_core.fast.routines import subroutine
from logreg_core.fast.stages import stage

THETA, G, RATE, T = range(len(GIVEN))  # the first registers


class Do(IntEnum):
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    COPY = auto()
    SQRT = auto()
    NORM = auto()
    DOT = auto()
    POWER = auto()
    POWER_OF_T = auto()
    NEGATIVE = auto()
    ABS = auto()
    SIGN = auto()
    EXP = auto()
    LOG = auto()
    MIN = auto()
    MAX = auto()
    WHERE = auto()
    BELOW = auto()
    AT_MOST = auto()
    EQUAL = auto()
    UNEQUAL = auto()


OPERATORS = {
    "+": Do.ADD,
    "-": Do.SUBTRACT,
    "*": Do.MULTIPLY,
    "/": Do.DIVIDE,
    "**": Do.POWER,
    "<": Do.BELOW,
    "<=": Do.AT_MOST,
    ">": Do.BELOW,
    ">=": Do.AT_MOST,
    "==": Do.EQUAL,
    "!=": Do.UNEQUAL,
}


class Program:
    """Every name, number and intermediate result has a register: a line with a value for each parameter."""

    def __init__(self, text: str) -> None:
        assignments = parse(text)
        self.names = {
            name: at for at, name in enumerate(dict.fromkeys([*GIVEN, *(line.name for line in assignments)]))
        }
        self.start = [0.0] * len(self.names)
        self.vectors = {"theta", "g"}  # the other names hold single numbers
        while grown := {line.name for line in assignments if self._is_vector(line.value)} - self.vectors:
            self.vectors |= grown
        self.instructions: list[list[int]] = []  # what to do, on a vector or not, into where, from where
        for line in assignments:
            self._emit(line.value, self.names[line.name])

    def _is_vector(self, node: Node) -> bool:
        if node.kind == "name":
            return node.text in self.vectors
        return node.kind not in ("norm", "dot") and any(map(self._is_vector, node.operands))

    def _register(self, value: float = 0.0) -> int:
        self.start.append(value)
        return len(self.start) - 1

    def _operand(self, node: Node) -> int:
        if node.kind in ("name", "number"):
            return self.names[node.text] if node.kind == "name" else self._register(float(node.text))
        self._emit(node, into := self._register())
        return into

    def _emit(self, node: Node, into: int) -> None:
        sources = [self._operand(operand) for operand in node.operands or [node]]
        do = OPERATORS.get(node.kind) or Do.__members__.get(node.kind.upper(), Do.COPY)
        if node.kind in (">", ">="):
            sources.reverse()
        if do == Do.POWER and node.operands[1].kind == "number" and float(node.operands[1].text) == 2:
            do, sources = Do.MULTIPLY, sources[:1] * 2
        elif do == Do.POWER and sources[1] == T:  # as the built-in rules work it out
            do = Do.POWER_OF_T
        on_vectors = any(map(self._is_vector, node.operands or [node]))
        self.instructions.append([do, on_vectors, into, *(sources * 3)[:3]])


_program = lru_cache(maxsize=64)(Program)


def interpret(instructions: NDArray[np.int64], registers: Floats) -> None:
    for i in range(len(instructions)):
        line = instructions[i]
        do, count = line[0], registers.shape[1] if line[1] else 1
        out, a, b, c = registers[line[2]], registers[line[3]][:count], registers[line[4]], registers[line[5]]
        # The usual operations get loops of their own, which use vector instructions.
        if do == Do.MULTIPLY:
            for j in range(count):
                out[j] = a[j] * b[j]
        elif do == Do.ADD:
            for j in range(count):
                out[j] = a[j] + b[j]
        elif do == Do.SUBTRACT:
            for j in range(count):
                out[j] = a[j] - b[j]
        elif do == Do.DIVIDE:
            for j in range(count):
                out[j] = a[j] / b[j]
        elif do == Do.NORM or do == Do.DOT:
            product = dot(b[:count], a)
            out[0], count = math.sqrt(product) if do == Do.NORM else product, 1
        else:
            for j in range(count):
                out[j] = apply(do, a[j], b[j], c[j])
        for j in range(count, len(out)):  # a single number fills its register
            out[j] = out[0]


@compiled(inline=True)
def apply(do: int, a: float, b: float, c: float) -> float:
    if do == Do.COPY:
        return a
    if do == Do.SQRT:
        return np.sqrt(a)
    if do == Do.POWER:
        return a**b
    if do == Do.POWER_OF_T:
        return decayed(a, b) if 0 <= a < 1 and b > 0 else a**b
    if do == Do.NEGATIVE:
        return -a
    if do == Do.ABS:
        return abs(a)
    if do == Do.SIGN:
        return np.sign(a)
    if do == Do.EXP:
        return np.exp(a)
    if do == Do.LOG:
        return np.log(a)
    if do == Do.MIN:
        return np.minimum(a, b)
    if do == Do.MAX:
        return np.maximum(a, b)
    if do == Do.WHERE:
        return b if a != 0 else c
    holds = a < b if do == Do.BELOW else a <= b if do == Do.AT_MOST else (a == b) == (do == Do.EQUAL)
    return 1.0 if holds else 0.0


@stage
class TypedRule(NamedTuple):
    """It works out the new theta, where a built-in rule gives a direction."""

    instructions: NDArray[np.int64]
    registers: Floats
    new_theta: Floats  # one of the registers
    interpreter: Callable[..., None]

    def run(self, theta: Floats, g: Floats, rate: float, t: float) -> None:
        for j in range(len(theta)):
            self.registers[THETA, j] = theta[j]
            self.registers[G, j] = g[j]
            self.registers[RATE, j] = rate
            self.registers[T, j] = t
        self.interpreter(self.instructions, self.registers)

    def own_names(self, text: str) -> dict[str, Floats]:
        """The values of the names that its text assigns to."""
        return {
            name: self.registers[line].copy()
            for name, line in _program(text).names.items()
            if name not in GIVEN
        }


def typed_rule(text: str, size: int) -> TypedRule:
    program = _program(text)
    instructions = np.array(program.instructions, np.int64)
    registers = np.repeat(np.array(program.start)[:, None], size, axis=1)
    return TypedRule(
        instructions, registers, registers[THETA], subroutine(interpret, instructions, registers)
    )
