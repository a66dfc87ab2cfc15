# An ordinary Makefile. To measure the programs, change nothing but the compiler:
#   make CC="waitline mpicc" FC="waitline mpif90"
CC = mpicc
FC = mpif90
CFLAGS = -O2 -g
FFLAGS = -O2 -g

all: stencil stencil_f

stencil: stencil.c
	$(CC) $(CFLAGS) stencil.c -o $@ -lm

stencil_f: stencil.f90
	$(FC) $(FFLAGS) stencil.f90 -o $@

clean:
	rm -f stencil stencil_f *.mod
