# `make setup demo` and `make setup check` do everything; README.md lists the other targets.
# build/ has the layout of an installed tree, so build/bin/waitline works where it is.

VERSION := 0.1.0
SONAME := libwaitline.so.1
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
MPICC ?= mpicc
MPIRUN ?= mpirun
PYTHON ?= python3

# Everything below asks pkg-config for flags, and reads what is built. So it must wait
# until setup and clean have run.
FIRST_GOALS := $(filter setup clean,$(MAKECMDGOALS))
ifneq ($(FIRST_GOALS),)
LATER_GOALS := $(filter-out $(FIRST_GOALS),$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS) first-goals
first-goals:
	$(if $(filter clean,$(FIRST_GOALS)),rm -rf $(BUILD))
	$(if $(filter setup,$(FIRST_GOALS)),@share/setup/install-packages $(LATER_GOALS))
	$(if $(LATER_GOALS),@$(MAKE) --no-print-directory -j$(shell nproc) $(LATER_GOALS))
$(MAKECMDGOALS): first-goals
	@:
else

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

.DELETE_ON_ERROR:

ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
ARCH_FOLDER := runtime/arch/$(ARCH)
include $(ARCH_FOLDER)/arch.mk

OBJ := $(BUILD)/obj
LIB := $(BUILD)/lib/waitline
LIBEXEC := $(BUILD)/libexec/waitline

system_includes = $(patsubst -I%,-isystem %,$(1))
LIBRARY_FLAGS := $(call system_includes,$(shell pkg-config --cflags glib-2.0 otf2 libdw jansson capstone libarchive))
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DSONAME='"$(SONAME)"' \
	-DARCH_HOOK_FLAGS='$(ARCH_HOOK_FLAGS:%="%",)' \
	-I. -I$(ARCH_FOLDER) -I$(OBJ) $(LIBRARY_FLAGS) -Wall -Wextra -Wno-unused-parameter \
	-Wno-missing-field-initializers
WRITER_LIBS := $(shell pkg-config --libs glib-2.0 otf2 libdw libelf capstone) -liberty -lm

objects = $(patsubst %,$(OBJ)/%.o,$(basename $(1)))
SHOW = @printf '  %s\n' $@; mkdir -p $(@D);
COMPILE = $(SHOW) $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(OWN_FLAGS) $(WERROR) -MD -MP -c $< -o $@
LINK = $(SHOW) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^)

# All that is built depends on this file, which is written only when its text changes.
SETTINGS := $(OBJ)/settings
SETTINGS_TEXT := '$(subst ','\'',$(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS))' \
	$(shell cat $(filter-out %.d,$(MAKEFILE_LIST)) */build.mk | cksum)

FILTER_OBJECTS := $(call objects,$(wildcard filters/*.c))
PRODUCTS :=

.PHONY: all install always
all:

include compiler-wrapper/build.mk runtime/build.mk analyzer/build.mk share/build.mk tests/build.mk

all: $(PRODUCTS)

# A plain `make install` installs what was built: sudo may have another environment.
$(SETTINGS): $(if $(filter-out install,$(or $(MAKECMDGOALS),all)),always)
	@mkdir -p $(@D); echo $(SETTINGS_TEXT) | cmp -s - $@ || echo $(SETTINGS_TEXT) > $@

$(OBJ)/%.o: %.c $(SETTINGS) | $(OBJ)/mpi_functions.h
	$(COMPILE)

$(OBJ)/%.o: %.S $(SETTINGS)
	$(COMPILE)

install: all
	mkdir -p "$(DESTDIR)$(PREFIX)"
	cd $(BUILD) && tar -cf - --mode=go+rX $(PRODUCTS:$(BUILD)/%=%) | \
		(cd "$(CURDIR)" && umask 022 && tar -xf - --no-same-owner -C "$(DESTDIR)$(PREFIX)")

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
endif
