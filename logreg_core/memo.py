"""Remember results for as long as the object that they describe is in use."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Generic, TypeVar, cast
from weakref import WeakKeyDictionary, WeakValueDictionary

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")
MOST_REMEMBERED = 64


def per_object(function: Function) -> Function:
    """Cache by the first argument's identity and the others' values. Results must not refer to the first."""
    results: WeakKeyDictionary[Any, dict[Hashable, Any]] = WeakKeyDictionary()

    @wraps(function)
    def remembered(owner: Any, *arguments: Hashable, **named: Hashable) -> Any:
        known, key = results.setdefault(owner, {}), (arguments, tuple(named.items()))
        if key not in known:
            if len(known) >= MOST_REMEMBERED:
                known = results[owner] = {}
            known[key] = function(owner, *arguments, **named)
        return known[key]

    return cast(Function, remembered)


class Recent(Generic[Value]):
    """Keeps the latest few values alive, and finds any other that is still in use somewhere."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._kept: OrderedDict[Hashable, Value] = OrderedDict()
        self._alive: WeakValueDictionary[Hashable, Value] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value = self._alive.get(key) or make()
        with self._lock:
            value = self._kept[key] = self._alive.setdefault(key, value)
            self._kept.move_to_end(key)
            while len(self._kept) > self._capacity:
                self._kept.popitem(last=False)
        return value

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._kept.pop(key, None)
            self._alive.pop(key, None)

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self._alive.clear()
