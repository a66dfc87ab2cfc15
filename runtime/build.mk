PRODUCTS += $(LIB)/$(SONAME) $(LIBEXEC)/waitline-writer $(LIBEXEC)/waitline-run

RUNTIME_FOLDERS := runtime $(addprefix runtime/,core hooks mpi openmp user io sampling)
RUNTIME_OBJECTS := $(call objects,$(wildcard $(RUNTIME_FOLDERS:=/*.[cS]))) $(OBJ)/mpi_wrappers.o
WRITER_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard runtime/writer/*.c))) \
	$(FILTER_OBJECTS)

# Optimised whatever CFLAGS says: some wrappers must end in a jump. Vector loads of
# fields that were just stored one by one would stall the processor.
$(RUNTIME_OBJECTS): OWN_FLAGS := -O2 -fPIC -fvisibility=hidden -fno-plt -U_FORTIFY_SOURCE \
	-fno-stack-protector -fno-tree-vectorize -fno-tree-slp-vectorize

# An MPI call passes through several small files, which GCC then inlines into each other.
WHOLE_PROGRAM := $(if $(findstring Free Software,$(shell $(CC) --version)),-flto=auto)
$(filter $(OBJ)/runtime/core/% $(OBJ)/runtime/mpi/% %/mpi_wrappers.o,$(RUNTIME_OBJECTS)): \
	OWN_FLAGS += $(WHOLE_PROGRAM)

$(OBJ)/runtime/hooks/fentry_hooks.o: OWN_FLAGS += -mgeneral-regs-only

$(LIB)/$(SONAME): $(RUNTIME_OBJECTS) runtime/exports.map
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script=runtime/exports.map \
		-Wl,-z,now,-z,nodelete,-z,defs,-Bsymbolic-functions \
		-static-libgcc -Wl,--wrap=_Unwind_Find_FDE

$(LIBEXEC)/waitline-writer: $(OBJ)/runtime/writer/main.o $(WRITER_OBJECTS)
	$(LINK) $(WRITER_LIBS)

$(LIBEXEC)/waitline-run: $(call objects,$(wildcard runtime/launcher/*.c)) \
		$(OBJ)/runtime/core/settings.o $(FILTER_OBJECTS)
	$(LINK) $(shell pkg-config --libs glib-2.0) -liberty

$(OBJ)/mpi_functions.h: runtime/mpi/generate.py runtime/mpi/functions.table
	$(SHOW) echo '#include <mpi.h>' | $(MPICC) -E -P -x c - -o $(OBJ)/mpi.i
	@$(PYTHON) $^ $(OBJ)/mpi.i $(OBJ)

$(OBJ)/mpi_wrappers.c: $(OBJ)/mpi_functions.h ;

$(OBJ)/mpi_wrappers.o: $(OBJ)/mpi_wrappers.c
	$(COMPILE)
