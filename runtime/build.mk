PRODUCTS += $(LIB)/$(SONAME) $(addprefix $(LIBEXEC)/waitline-,writer attendant exit run)

RUNTIME_FOLDERS := runtime $(ARCH_FOLDER) \
	$(addprefix runtime/,system core hooks mpi openmp gpu user io sampling python signals)
# The rest of support/ needs GLib, which the measured process must not load.
LIBC_SUPPORT_OBJECTS := $(call objects,$(addprefix runtime/support/,\
	launchers.c lives.c mpi_abi.c quantities.c rank_lists.c))
SUPPORT_OBJECTS := $(call objects,$(wildcard runtime/support/*.c))
RUNTIME_OBJECTS := $(call objects,$(wildcard $(RUNTIME_FOLDERS:=/*.[cS])) runtime/attendant/vitals.c) \
	$(LIBC_SUPPORT_OBJECTS) $(OBJ)/mpi_wrappers.o
WRITER_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard runtime/writer/*.c)) \
	$(wildcard $(ARCH_FOLDER)/writer/*.c) $(ARCH_FOLDER)/code.c) \
	$(SUPPORT_OBJECTS) $(FILTER_OBJECTS)

# Optimised whatever CFLAGS says: some wrappers must end in a jump. A signal may come at any
# instruction, and its handler may unwind.
RUNTIME_FLAGS := -O2 -fPIC -fvisibility=hidden -fno-plt -U_FORTIFY_SOURCE -fno-stack-protector \
	-fasynchronous-unwind-tables
$(RUNTIME_OBJECTS): OWN_FLAGS := $(RUNTIME_FLAGS) $(ARCH_RUNTIME_FLAGS)

# These pass on arguments that stand in vector registers.
$(addprefix $(OBJ)/runtime/io/,stdio_calls.o cxx_streams.o): OWN_FLAGS := $(RUNTIME_FLAGS)

# An MPI call passes through several small files, which GCC then inlines into each other.
WHOLE_PROGRAM := $(if $(findstring Free Software,$(shell $(CC) --version)),-flto=auto)
$(filter $(addprefix $(OBJ)/runtime/,system/% core/% mpi/%) %/mpi_wrappers.o,$(RUNTIME_OBJECTS)): \
	OWN_FLAGS += $(WHOLE_PROGRAM)

# These run before libc is bound, so the compiler must not turn their loops into calls.
$(addprefix $(OBJ)/runtime/,core/dynamic.o core/shelter.o user/annotation.o \
	user/named_ranges.o user/nvtx.o): \
	OWN_FLAGS += -fno-builtin -fno-lto

# A program may define any name that does not start with an underscore: see libc_functions.h.
# The linker may list an alias of __progname, which nothing uses.
$(LIB)/$(SONAME): $(RUNTIME_OBJECTS) runtime/exports.map
	$(LINK) -shared -Wl,-soname,$(SONAME),--version-script=runtime/exports.map \
		-Wl,-z,now,-z,nodelete,-z,defs,-Bsymbolic-functions -static-libgcc
	@if nm -DuP $@ | grep -v '^_\|^program_invocation_short_name'; then \
		echo "The runtime must not import these: see runtime/arch/libc_functions.h"; exit 1; fi

$(LIBEXEC)/waitline-attendant: $(call objects,$(wildcard runtime/attendant/*.c) runtime/system/clock.c \
		runtime/support/lives.c runtime/support/securing.c $(ARCH_FOLDER)/counter.c)
	$(LINK) -ldl

EXIT_OBJECTS := $(call objects,runtime/attendant/exit/exit.c $(ARCH_FOLDER)/exit/start.S)
$(EXIT_OBJECTS): OWN_FLAGS := -O2 -ffreestanding -fno-stack-protector -fno-lto

$(LIBEXEC)/waitline-exit: $(EXIT_OBJECTS)
	$(SHOW) $(CC) -static -nostdlib -o $@ $^

$(LIBEXEC)/waitline-writer: $(OBJ)/runtime/writer/main.o $(WRITER_OBJECTS)
	$(LINK) $(WRITER_LIBS)

$(LIBEXEC)/waitline-run: $(call objects,$(wildcard runtime/launcher/*.c)) \
		$(OBJ)/runtime/core/settings.o $(OBJ)/runtime/support/removal.o \
		$(LIBC_SUPPORT_OBJECTS) $(FILTER_OBJECTS)
	$(LINK) $(shell pkg-config --libs glib-2.0) -liberty

$(OBJ)/mpi_functions.h: runtime/mpi/generate.py runtime/mpi/functions.table
	$(SHOW) $(PYTHON) $^ $(OBJ)

$(OBJ)/mpi_wrappers.c: $(OBJ)/mpi_functions.h ;

$(OBJ)/mpi_wrappers.o: $(OBJ)/mpi_wrappers.c
	$(COMPILE)
