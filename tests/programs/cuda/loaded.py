"""Loads the driver as Python's packages do, and closes it again. With `late`, MPI comes after."""

import _ctypes
import ctypes
import sys
import time

driver = ctypes.CDLL(sys.argv[1])
driver.cuInit(0)
if "late" in sys.argv:
    from mpi4py import MPI

    MPI.COMM_WORLD.Barrier()
    time.sleep(0.1)
NAME = b"work"


def step():
    driver.cuLaunchKernel(NAME, None, ctypes.c_uint64(1000000))
    driver.cuCtxSynchronize()


for _ in range(3):
    step()
_ctypes.dlclose(driver._handle)
time.sleep(0.15)
