"""Regions in Python. It prints the same, measured or not."""

import asyncio
import time

import waitline


@waitline.region
def factorial(number):
    """Recursive."""
    return number * factorial(number - 1) if number > 1 else 1


@waitline.region("counting")
def count():
    yield from range(3)


@waitline.region("awaiting")
async def answer():
    await asyncio.sleep(0)
    return 42


for _ in range(3):
    try:
        with waitline.region("outer é"):
            with waitline.region("inner"):
                time.sleep(0.01)
                raise ValueError
    except ValueError:
        pass
print(factorial(3), factorial.__doc__, list(count()), asyncio.run(answer()))
waitline.pause()
factorial(1)
waitline.resume()
