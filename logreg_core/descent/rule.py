"""What an optimiser is made of. The optimisers themselves are in rules.py."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

from logreg_core.arrays import Floats, new_vector
from logreg_core.descent.rates import SEARCH
from logreg_core.descent.state import State
from logreg_core.options import Option

if TYPE_CHECKING:
    from logreg_core.objective.evaluator import Evaluator
    from logreg_core.objective.smoothness import Smoothness


class Needs(Enum):
    """The gradient that a rule works from."""

    ANY_BATCH = auto()
    ALL_ROWS = auto()
    SAGA = auto()
    SVRG = auto()


@dataclass(frozen=True)
class Hyperparameter:
    """A number that a rule takes from the settings. It becomes a setting, a flag and a control."""

    name: str
    option: Option


def given(hyperparameter: Hyperparameter) -> Any:
    return field(metadata={"hyperparameter": hyperparameter})


def vector() -> Any:
    """A number for each parameter, which starts at 0 and is kept from one update to the next."""
    return field(metadata={"vector": True})


@dataclass_transform(kw_only_default=True)
@dataclass(kw_only=True)
class Rule:
    """Turns the gradient g into a direction d. The loop then steps: theta = theta - rate * d."""

    label: ClassVar[str]
    equation: ClassVar[str] = ""  # LaTeX, for what cannot be read off `direction`
    needs: ClassVar[Needs] = Needs.ANY_BATCH
    takes_l1: ClassVar[bool] = False  # it has a sound proximal form
    can_search: ClassVar[bool] = False  # d always points downhill, so a line search works
    unit_step: ClassVar[bool] = False  # d has the right length already, so the natural rate is 1
    needs_decay: ClassVar[bool] = False  # its steps do not shrink with the gradient, so the rate must
    slows_itself: ClassVar[bool] = (
        False  # its steps already shrink with time, so the rate need only fall late
    )
    compiles: ClassVar[bool] = True  # else the loop runs as plain Python

    objective: Evaluator
    d: Floats = field(metadata={"vector": True})

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True)(cls)

    def direction(self, g: Floats, state: State) -> Floats:
        raise NotImplementedError

    @classmethod
    def automatic_rate(cls, terrain: Smoothness, settings: Any) -> float | str:
        return SEARCH if cls.unit_step else 1 / terrain.batch_smoothness

    @classmethod
    def automatic_settings(cls, noisy: bool) -> dict[str, float]:
        """A value for each hyperparameter that may be left on auto."""
        return {}

    @classmethod
    def pace(cls, terrain: Smoothness, settings: Any, rate: float) -> float:
        """The rate at which plain descent would cover the same ground along a valley's floor."""
        return rate

    @classmethod
    def shortest_half_life(cls, terrain: Smoothness, settings: Any) -> float:
        return 10.0

    @classmethod
    def hyperparameters(cls) -> dict[str, Hyperparameter]:
        """By their names in the formula."""
        return {
            it.name: it.metadata["hyperparameter"] for it in fields(cls) if "hyperparameter" in it.metadata
        }

    @classmethod
    def begin(cls, objective: Evaluator, size: int, settings: Mapping[str, Any]) -> Self:
        values = {symbol: settings[it.name] for symbol, it in cls.hyperparameters().items()}
        vectors = {it.name: new_vector(size) for it in fields(cls) if "vector" in it.metadata}
        return cls(objective=objective, **values, **vectors)

    def memory(self) -> dict[str, Floats]:
        """What it carries from one update to the next."""
        kept = (it.name for it in fields(self) if "vector" in it.metadata and it.name != "d")
        return {name: getattr(self, name).copy() for name in kept}

    def work(self) -> int:
        """About how long `direction` takes, counted in values read from a table."""
        return 200 + 8 * len(self.d)
