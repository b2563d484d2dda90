"""Rewrite NumPy's whole-vector statements as loops, which allocate nothing once compiled.

v[:] = beta * v + g        for j in range(len(v)):
d[:] = g + beta * v   ->       v[j] = beta * v[j] + g[j]
                               d[j] = g[j] + beta * v[j]
"""

import ast
import copy
import inspect
import textwrap
from collections.abc import Callable
from itertools import count
from types import FunctionType
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from logreg_core.fast.elementary import power
from logreg_core.fast.products import dot


@intrinsic  # type: ignore[untyped-decorator]
def _at(context: Any, value: Any, place: Any) -> Any:
    """value[place] for a vector, and the value itself for a number."""
    if not isinstance(value, types.Array):
        return value(value, types.int64), lambda context, builder, signature, arguments: arguments[0]

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.make_array(value)(context, builder, arguments[0])
        return builder.load(cgutils.get_item_pointer(context, builder, value, vector, [arguments[1]]))

    return value.dtype(value, types.int64), load


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _is_vector_statement(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Subscript(slice=ast.Slice(lower=None, upper=None, step=None))]):
            return True
    return False


class _Operators(ast.NodeTransformer):
    """`@` and `**` become calls, and a stage's method gets the stage as its first argument."""

    def __init__(self, global_names: dict[str, Any]) -> None:
        self._global_names = global_names

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult):
            return _call("_dot", node.left, node.right)
        if isinstance(node.op, ast.Pow) and not isinstance(node.right, ast.Constant):
            return _call("_power", node.left, node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.func, ast.Attribute) and ast.unparse(node.func.value) not in self._global_names:
            node.args.insert(0, copy.deepcopy(node.func.value))
            return ast.Subscript(node, ast.Constant(0), ast.Load())
        return node

    def visit_Return(self, node: ast.Return) -> ast.Return:
        """Without its runtime, numba returns an array only inside a tuple. So every method returns one."""
        self.generic_visit(node)
        return (
            ast.copy_location(ast.Return(ast.Tuple([node.value], ast.Load())), node) if node.value else node
        )

    def visit_Expr(self, node: ast.Expr) -> ast.Expr:
        self.generic_visit(node)
        node.value = node.value.value if isinstance(node.value, ast.Subscript) else node.value
        return node


class _Loops(ast.NodeTransformer):
    def __init__(self) -> None:
        self._numbers = count()

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        for part in ("body", "orelse"):
            if isinstance(statements := getattr(node, part, None), list):
                setattr(node, part, self._with_loops(statements))
        return node

    def _with_loops(self, statements: list[Any]) -> list[ast.stmt]:
        groups: list[list[Any]] = []
        for statement in statements:
            if groups and self._can_share_loop(groups[-1][-1], statement):
                groups[-1].append(statement)
            else:
                groups.append([statement])
        return [
            it for group in groups for it in (self._loop(group) if _is_vector_statement(group[0]) else group)
        ]

    @staticmethod
    def _can_share_loop(first: ast.stmt, second: ast.stmt) -> bool:
        """Neighbouring statements must be on vectors of one length. A product or a slice waits for its turn."""
        if not (_is_vector_statement(first) and _is_vector_statement(second)):
            return False
        slices = sum(isinstance(it, ast.Subscript) for it in [*ast.walk(first), *ast.walk(second)])
        calls = [ast.unparse(it.func) for it in ast.walk(second) if isinstance(it, ast.Call)]
        return slices == 2 and all(name.startswith("np.") for name in calls)

    def _loop(self, group: list[ast.Assign]) -> list[ast.stmt]:
        operands: dict[str, str] = {}

        def named(node: ast.expr) -> str:
            return operands.setdefault(ast.unparse(node), f"_operand{next(self._numbers)}")

        def element(node: ast.expr) -> str:
            match node:
                case ast.Constant():
                    return ast.unparse(node)
                case ast.Call(
                    func=ast.Attribute(value=ast.Name(id="np"), attr="where"), args=[test, yes, no]
                ):
                    return f"({element(yes)} if {element(test)} else {element(no)})"
                case ast.Call(func=ast.Attribute(value=ast.Name(id="np")) | ast.Name(id="_power")):
                    return f"{ast.unparse(node.func)}({', '.join(map(element, node.args))})"
                case ast.BinOp() | ast.UnaryOp() | ast.Compare():
                    shell: Any = copy.copy(node)
                    for part in (it for it in node._fields if it in ("left", "right", "operand")):
                        setattr(shell, part, ast.Name(element(getattr(node, part))))
                    if isinstance(node, ast.Compare):
                        shell.comparators = [ast.Name(element(it)) for it in node.comparators]
                    return f"({ast.unparse(shell)})"
            return f"_at({named(node)}, _j)"

        targets = [named(it.targets[0].value) for it in group]  # type: ignore[attr-defined]
        body = "; ".join(
            f"{target}[_j] = {element(it.value)}" for target, it in zip(targets, group, strict=True)
        )
        # The intercept goes alone, so that the weights are written just as the next dot product reads them.
        lines = [f"{name} = {source}" for source, name in operands.items()]
        lines += ["_j = 0", body, f"for _j in range(1, len({targets[0]})): {body}"]
        loop = ast.parse("\n".join(lines)).body
        for node in (it for statement in loop for it in ast.walk(statement)):
            ast.copy_location(node, group[0])
        return loop


def with_loops(function: Callable[..., Any], **replaced: Any) -> Any:
    """The same function of the lab's own source, in a form that numba can compile. `replaced` overrides globals."""
    lines, first_line = inspect.getsourcelines(function)
    tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first_line - 1)
    tree = ast.fix_missing_locations(_Operators(function.__globals__).visit(tree))
    module = compile(_Loops().visit(tree), function.__code__.co_filename, "exec")
    code = next(it for it in module.co_consts if inspect.iscode(it))
    names = function.__globals__ | {"_at": _at, "_dot": dot, "_power": power} | replaced
    rewritten = FunctionType(code, names)
    rewritten.__qualname__ = function.__qualname__
    return rewritten
