"""Scenarios for any CPython from 3.9. A comment that starts with `at` names its line."""

import ctypes
import os
import sys
import threading
import time

# time.sleep waits for a deadline, which may have passed once a busy machine gets to the call.
usleep = ctypes.CDLL(None).usleep


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        total = 0
        for number in range(2000):  # at loop
            total += number * number  # at sum


def nap():
    usleep(2000)  # at nap


class Grid:
    def __init__(self):
        nap()

    def relax(self):
        spin(0.2)

    def größe_网格(self):
        nap()


def produce():
    for _ in range(3):
        yield nap()


def dive(depth):
    return dive(depth - 1) if depth else nap()


def dive_through_c(depth):
    return list(map(dive_through_c, [depth - 1])) if depth else nap()


def save():
    with open("data.bin", "wb", buffering=0) as file:
        file.write(b"x" * 1000)


def work_beside():
    spin(0.1)
    save()


def shapes():
    grid = Grid()
    grid.relax()
    grid.größe_网格()
    list(produce())
    dive(300)
    dive_through_c(150)
    save()
    thread = threading.Thread(target=work_beside)
    thread.start()
    thread.join()


def depths():
    sys.setrecursionlimit(20000)
    dive(int(sys.argv[2]))


def children():
    import subprocess

    def start():
        return os.spawnlp(os.P_NOWAIT, "sleep", "sleep", "0.1")

    subprocess.run(["sleep", "0.1"])  # at run
    start()
    os.wait3(0)  # at wait3
    os.wait4(start(), 0)  # at wait4
    os.waitid(os.P_PID, start(), os.WEXITED)  # at waitid
    status = os.system("sleep 0.1; exec grep SigBlk /proc/self/status")  # at system
    try:
        os.waitpid(-1, 0)
    except ChildProcessError:
        print("no child", status, os.system("exit 3") >> 8)


def reuse():
    """Each function is freed before the next is made, and all their parts have like sizes."""
    addresses = set()
    for number in range(10, 50):
        name, gap = number // 2, "\n" * (number % 2 + 1)
        names = {"usleep": usleep}
        source = f"def made_{name}():{gap}    usleep(1000)"
        exec(compile(source, os.path.abspath("made.py"), "exec"), names)
        addresses.add(id(names[f"made_{name}"].__code__))
        names.pop(f"made_{name}")()
    print("reused", len(addresses) < 20)


def called_back():
    nap()
    save()


def natives():
    library = ctypes.CDLL(sys.argv[2])
    library.solve(ctypes.CFUNCTYPE(None)(called_back))


class Late:
    def __del__(self, spin=spin):
        spin(0.02)


def churn():
    def link(depth):
        yield from link(depth - 1) if depth else range(3)

    while True:
        sum(map(sum, (link(depth) for depth in range(12))))
        dive_quickly(400)


def dive_quickly(depth):
    return depth and dive_quickly(depth - 1)


def storm():
    """Frames are linked and threads born all the time, and some outlive the interpreter."""
    global late
    sys.setswitchinterval(1e-4)
    child = os.fork()
    if not child:
        spin(0.02)
        save()
        sys.exit(7)
    for _ in range(2):
        threading.Thread(target=churn, daemon=True).start()
    end = time.monotonic() + float(sys.argv[2])
    while time.monotonic() < end:
        thread = threading.Thread(target=dive_quickly, args=(500,))
        thread.start()
        dive_quickly(800)
        thread.join()
    late = Late()
    print("child", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def imports():
    import argparse, decimal, email.message, json, logging  # noqa: E401, F401

    save()


def exchange():
    from mpi4py import MPI

    world = MPI.COMM_WORLD

    def heavy():
        time.sleep(0.06 if world.rank == 0 else 0.01)

    def step():
        heavy()
        return world.allreduce(1)  # at allreduce

    for _ in range(10):
        step()
    if world.rank == 0:
        time.sleep(0.05)
        world.send({"a": 1}, dest=1)
    else:
        world.recv(source=0)  # at recv
    world.Barrier()  # at barrier


def unexplained():
    from mpi4py import MPI

    lock = threading.Lock()
    lock.acquire()
    for _ in range(5):
        lock.acquire(timeout=0.1 if MPI.COMM_WORLD.Get_rank() == 0 else 0)  # at rank
        MPI.COMM_WORLD.Barrier()


def rounds(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        yield


def arrays():
    import numpy

    matrix = numpy.ones((200, 200))
    integers = numpy.ones((100, 100), dtype=int)
    for _ in rounds(0.2):
        numpy.dot(integers, integers)  # at dot
    for _ in rounds(0.2):
        matrix / matrix  # at division
    for _ in rounds(0.2):
        matrix @ matrix  # at product
    for _ in rounds(0.2):
        numpy.sort(matrix, axis=0)  # at sort


globals()[sys.argv[1]]()
