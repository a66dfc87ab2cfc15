#!/bin/sh
# Usage: use_example.sh GLIBC_VERSION MPI_PREFIX TREE
# What the README tells a new user to do. It runs inside the systems of tests/matrix/old-linux.
set -eu
version=$1 mpi=$2 tree=$3
PATH=$tree/bin:$mpi/bin:$PATH
export LD_LIBRARY_PATH="$mpi/lib"
cd "$(mktemp -d)"

# expect PATTERN COMMAND...: it succeeds, says this, and has nothing to complain of.
expect() {
    pattern=$1
    shift
    if ! "$@" >out 2>err || [ -s err ] || ! grep -m1 -- "$pattern" out; then
        echo "FAILED: $* should have said: $pattern"
        cat out err
        exit 1
    fi
}

[ "$(id -u)" != 0 ]
expect "version $version" /lib64/libc.so.6

# A user's own libraries must not get into a tarball's programs.
if [ -d "$tree/lib/waitline/bundled" ]; then
    mkdir own
    touch own/libglib-2.0.so.0 own/libdw.so.1 own/libelf.so.1 own/libcapstone.so.5
    LD_LIBRARY_PATH=$PWD/own:$LD_LIBRARY_PATH
fi

visits="2,400  react (stencil.c:[0-9]*)"
cp "$tree"/share/waitline/examples/stencil/* .
expect mpicc make stencil stencil_f CC="waitline mpicc" FC="waitline mpif90"
if LD_TRACE_LOADED_OBJECTS=1 ./stencil | grep -e bundled -e libglib -e libdw; then
    echo "FAILED: the program loads Waitline's libraries"
    exit 1
fi
expect . mpirun -n 4 ./stencil
expect "$visits" waitline analyze waitline_stencil_4_trace
grep "late sender .* exchange_halos / MPI_Sendrecv" out
# MPICH's ranks do not yield, so with few cores their spinning outweighs the example's imbalance.
if [ -e "$mpi/bin/ompi_info" ] || [ "$(nproc)" -ge 4 ]; then
    # A lack of cores costs about as much as the imbalance, and may come first.
    grep "^[0-9]*\. " out | grep -v -m1 "lacked a core" |
        grep "react (stencil.c:[0-9]*) takes .* longer on rank 2"
fi
mv out alone
expect "$visits" mpirun -n 2 waitline analyze waitline_stencil_4_trace
cmp alone out
expect report.html waitline report waitline_stencil_4_trace
if [ -d "$tree/lib/waitline/bundled" ]; then
    waitline export --format cubex -o run.cubex waitline_stencil_4_trace 2>/dev/null
    expect "$visits" waitline analyze run.cubex
fi
expect . mpirun -n 4 ./stencil_f
expect "2,400  react (stencil.f90:[0-9]*)" waitline analyze waitline_stencil_f_4_trace
expect mpicc make -B stencil
expect "stencil on 4 ranks" waitline run mpirun -n 4 ./stencil
grep -m1 "react (stencil.c:[0-9]*)" out
