# `make setup demo` and `make setup check` do everything; README.md lists the other targets.
# build/ has the layout of an installed tree, so build/bin/waitline works where it is.

VERSION := 0.1.0
SONAME := libwaitline.so.1
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
MPICC ?= mpicc
PYTHON ?= python3
ARCH := x86_64

# Everything below asks pkg-config and mpicc for flags, so it must wait until setup has run.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
LATER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
setup:
	@share/setup/install-packages $(LATER_GOALS)
	$(if $(LATER_GOALS),@$(MAKE) --no-print-directory -j$(shell nproc) $(LATER_GOALS))
$(LATER_GOALS): setup
	@:
else

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

OBJ := $(BUILD)/obj
LIB := $(BUILD)/lib/waitline
LIBEXEC := $(BUILD)/libexec/waitline

system_includes = $(patsubst -I%,-isystem %,$(1))
LIBRARY_FLAGS := $(call system_includes,$(shell $(MPICC) --showme:compile) \
	$(shell pkg-config --cflags glib-2.0 otf2 libdw jansson capstone))
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DSONAME='"$(SONAME)"' \
	-I. -Iruntime/arch/$(ARCH) -I$(OBJ) $(LIBRARY_FLAGS) -Wall -Wextra -Wno-unused-parameter \
	-Wno-missing-field-initializers
WRITER_LIBS := $(shell pkg-config --libs glib-2.0 otf2 libdw libelf capstone) -liberty -lm

objects = $(patsubst %,$(OBJ)/%.o,$(basename $(1)))
SHOW = @printf '  %s\n' $@; mkdir -p $(@D);
COMPILE = $(SHOW) $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(OWN_FLAGS) $(WERROR) -MMD -MP -c $< -o $@
LINK = $(SHOW) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^)

FILTER_OBJECTS := $(call objects,$(wildcard filters/*.c))
PRODUCTS :=

.PHONY: all install clean
all:

include compiler-wrapper/build.mk runtime/build.mk analyzer/build.mk share/build.mk tests/build.mk

all: $(PRODUCTS)

$(OBJ)/%.o: %.c | $(OBJ)/mpi_functions.h
	$(COMPILE)

$(OBJ)/%.o: %.S
	$(COMPILE)

install: all
	mkdir -p "$(DESTDIR)$(PREFIX)"
	cd $(BUILD) && tar -cf - --mode=go+rX $(PRODUCTS:$(BUILD)/%=%) | \
		(cd "$(CURDIR)" && umask 022 && tar -xf - --no-same-owner -C "$(DESTDIR)$(PREFIX)")

clean:
	rm -rf $(BUILD)

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
endif
