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
_UNKNOWN = object()


def per_object(function: Function) -> Function:
    """Cache by the first argument's identity and the others' values. Results must not refer to the first.

    An argument named `cancel` does not change a result, so it is no part of the key.
    """
    results: WeakKeyDictionary[Any, dict[Hashable, Any]] = WeakKeyDictionary()
    lock = threading.Lock()

    @wraps(function)
    def remembered(owner: Any, *arguments: Hashable, **named: Hashable) -> Any:
        key = arguments, tuple(item for item in named.items() if item[0] != "cancel")
        known = results.setdefault(owner, {})
        result = known.get(key, _UNKNOWN)
        if result is _UNKNOWN:
            result = function(owner, *arguments, **named)
        with lock:
            result = known[key] = known.pop(key, result)  # the latest used comes last
            if len(known) > MOST_REMEMBERED:
                del known[next(iter(known))]
        return result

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

    def __contains__(self, key: Hashable) -> bool:
        return key in self._alive

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._kept.pop(key, None)
            self._alive.pop(key, None)

    def clear(self) -> None:
        with self._lock:
            self._kept.clear()
            self._alive.clear()
