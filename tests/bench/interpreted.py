"""Usage: interpreted.py loop|barrier|allreduce DEPTH [thread]

It prints the CPU time of one round, below so many different functions.
"""

import sys
import threading
import time

work, depth = sys.argv[1], int(sys.argv[2])
if work != "loop":
    from mpi4py import MPI


def loop():
    return sum(number * number for number in range(1000))


def measure():
    call, arguments, count = (
        (loop, (), 10_000)
        if work == "loop"
        else (MPI.COMM_SELF.Barrier, (), 100_000)
        if work == "barrier"
        else (MPI.COMM_SELF.allreduce, (1,), 10_000)
    )
    start = time.thread_time_ns()
    for _ in range(count):
        call(*arguments)
    print("ns", (time.thread_time_ns() - start) / count)


outermost = measure
for level in range(depth):
    source = f"def level_{level}(inner=outermost):\n    inner()\noutermost = level_{level}"
    exec(compile(source, f"{__file__}.{level}", "exec"))
if "thread" in sys.argv:
    threading.Thread(target=outermost).start()
else:
    outermost()
