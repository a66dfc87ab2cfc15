"""What recording adds to the launch of a kernel, on the stand-in for CUDA."""

from timing import HERE, SAMPLED, race, shell, show

SOURCES = HERE.parent / "programs/cuda"
COUNT = 500_000


def measure_all():
    """The figures include the stand-in's own work for a tool, and none of the real CUPTI's."""
    gcc = "gcc -O2 -D_GNU_SOURCE -pthread"
    shared = f"{gcc} -fPIC -shared -Wl,-soname"
    shell(f"{shared},libcuda.so.1 {SOURCES}/driver.c -ldl -o libcuda.so.1")
    shell(f"{shared},libcupti.so.13 {SOURCES}/cupti.c libcuda.so.1 -o libcupti.so.13")
    shell(f"{gcc} -c {SOURCES}/runtime.c")
    link = f"{gcc} {SOURCES}/uses.c runtime.o libcuda.so.1 -ldl -Wl,--disable-new-dtags,-rpath,$PWD"
    shell(f"{link} -o plain && waitline {link} -o wrapped")
    _, each, _ = race(
        {
            "plain": f"./plain launches {COUNT}",
            "wrapped, trace": f"./wrapped launches {COUNT}",
            "wrapped, profile": f"WAITLINE_MODE=profile ./wrapped launches {COUNT}",
            "waitline run": f"{SAMPLED} ./plain launches {COUNT}",
        }
    )
    show("A kernel's launch, in the CPU time of all threads", each, "ns", "plain", "2000 ns more")
