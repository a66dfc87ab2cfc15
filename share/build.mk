# What old systems lack: see share/doc/installing.md.
SOURCE_FLAGS += -Iruntime/support/backports -include runtime/support/backports/libc.h
BACKPORTS := $(OBJ)/runtime/support/backports.o
$(LIBEXEC)/waitline-run: $(BACKPORTS)

# Before glibc 2.34 these are libraries of their own. The runtime binds their functions itself, so
# the linker cannot see that it needs them.
LIBC_PARTS := -Wl,--push-state,--no-as-needed -lpthread -ldl -Wl,--pop-state
$(LIB)/$(SONAME) $(BUILD)/bin/waitline $(LIBEXEC)/% $(BUILD)/tests/%: \
	private override LDFLAGS += $(LIBC_PARTS)

copied = $(patsubst $(1)/%,$(BUILD)/$(2)/%,$(wildcard $(1)/$(3)))

PRODUCTS += $(call copied,share/include,include/waitline,*.*) \
	$(call copied,share/include,include/waitline,scorep/*) \
	$(call copied,share/python,lib/waitline/site-packages,*.py) \
	$(call copied,filters,share/waitline/filters,*.filter) \
	$(call copied,share/examples,share/waitline/examples,*/*) \
	$(call copied,share/doc,share/doc/waitline,*) \
	$(call copied,share/man,share/man/man1,*.1) \
	$(call copied,share/completion,share/bash-completion/completions,*)

define copy_rule
$$(BUILD)/$(2)/%: $(1)/%
	$$(SHOW) cp $$< $$@
endef
$(eval $(call copy_rule,share/include,include/waitline))
$(eval $(call copy_rule,share/python,lib/waitline/site-packages))
$(eval $(call copy_rule,filters,share/waitline/filters))
$(eval $(call copy_rule,share/examples,share/waitline/examples))
$(eval $(call copy_rule,share/doc,share/doc/waitline))
$(eval $(call copy_rule,share/man,share/man/man1))
$(eval $(call copy_rule,share/completion,share/bash-completion/completions))

# The example is built by its own Makefile, with only CC changed.
DEMO := $(BUILD)/demo
WAITLINE := $(abspath $(BUILD))/bin/waitline

# For Open MPI 4 and 5, as variables, since the other launchers would refuse the options.
DEMO_SETTINGS := OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
	OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
	OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
	PRTE_MCA_hwloc_default_binding_policy=none

.PHONY: demo
demo: all
	@rm -rf $(DEMO) && cp -r share/examples/stencil $(DEMO)
	$(MAKE) --no-print-directory -C $(DEMO) stencil CC="'$(WAITLINE)' $(MPICC)"
	@cd $(DEMO) && $(DEMO_SETTINGS) $(MPIRUN) -n 4 ./stencil
	@echo
	$(BUILD)/bin/waitline report --print $(DEMO)/waitline_stencil_4_trace

include share/dist/dist.mk share/packaging/packaging.mk
