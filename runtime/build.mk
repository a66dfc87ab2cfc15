PRODUCTS += $(LIB)/$(SONAME) $(LIBEXEC)/waitline-writer $(LIBEXEC)/waitline-run

RUNTIME_FOLDERS := runtime $(addprefix runtime/,core hooks mpi openmp user io sampling)
RUNTIME_OBJECTS := $(call objects,$(wildcard $(RUNTIME_FOLDERS:=/*.[cS]))) $(OBJ)/mpi_wrappers.o
WRITER_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard runtime/writer/*.c))) \
	$(FILTER_OBJECTS)

# Optimised whatever CFLAGS says: some wrappers must end in a jump.
$(RUNTIME_OBJECTS): OWN_FLAGS := -O2 -fPIC -fvisibility=hidden -fno-plt -U_FORTIFY_SOURCE \
	-fno-stack-protector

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
