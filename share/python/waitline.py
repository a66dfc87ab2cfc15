"""Names regions of a Python program for Waitline, and pauses recording.

    with waitline.region("assembly"):
        ...

    @waitline.region("solve")
    def solve(): ...

In a program that is not measured all of this does nothing, so a copy of this file can live in your
sources.
"""

import functools
import os
import sys
from typing import Any, Callable, TypeVar, Union, cast, overload

__all__ = ["pause", "region", "resume"]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _find_runtime() -> Any:
    """Only one that the process has already: loading it would start a measurement."""
    try:
        import ctypes

        # PyDLL keeps the interpreter's lock, so a region is no point at which threads switch.
        runtime = ctypes.PyDLL("libwaitline.so.1", os.RTLD_NOLOAD)
        pointer, text, number = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int
        runtime.waitline_range_begin.argtypes = [pointer, text, number, text, number]
        runtime.waitline_range_end.argtypes = [pointer, text]
        runtime.waitline_set_paused.argtypes = [number]
        return runtime
    except (ImportError, OSError, AttributeError):
        return None


_runtime = _find_runtime()


def _encode(text: object) -> bytes:
    return str(text).encode(errors="backslashreplace").replace(b"\0", b" ")


class _Region:
    """It keeps nothing of a visit, so threads and recursive calls can share one."""

    def __init__(self, name: object, file: str, line: int) -> None:
        self._name = _encode(name)
        self._file = _encode(file)
        self._line = line

    def __enter__(self) -> None:
        if _runtime:
            _runtime.waitline_range_begin(None, self._name, 0, self._file, self._line)

    def __exit__(self, *exception: object) -> None:
        if _runtime:
            _runtime.waitline_range_end(None, self._name)

    def __call__(self, function: _Function) -> _Function:
        if not _runtime:
            return function
        import inspect

        def call(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generate(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return (yield from function(*arguments, **keywords))

        async def wait(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        # No wrapper would behave as these do.
        if inspect.isasyncgenfunction(function) or not (
            inspect.isfunction(function) or inspect.isbuiltin(function)
        ):
            return function
        if inspect.iscoroutinefunction(function):
            return cast(_Function, functools.wraps(function)(wait))
        wrapper = generate if inspect.isgeneratorfunction(function) else call
        return cast(_Function, functools.wraps(function)(wrapper))


@overload
def region(name: str) -> _Region:
    ...


@overload
def region(name: _Function) -> _Function:
    ...


def region(name: Union[str, _Function]) -> Union[_Region, _Function]:
    """A context manager and a decorator. As a bare decorator it takes the function's name."""
    caller = sys._getframe(1)
    place = (caller.f_code.co_filename, caller.f_lineno or 0)
    if callable(name):
        return cast(_Function, _Region(getattr(name, "__qualname__", name), *place)(name))
    return _Region(name, *place)


def pause() -> None:
    """Stops recording on all threads of the process, until resume()."""
    if _runtime:
        _runtime.waitline_set_paused(1)


def resume() -> None:
    if _runtime:
        _runtime.waitline_set_paused(0)
