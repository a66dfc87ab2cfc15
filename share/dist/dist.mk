# `make dist`: a second build, against glibc 2.28, packed with the libraries that it needs.
DIST := $(abspath $(BUILD))/dist
DIST_NAME := waitline-$(VERSION)-linux-$(ARCH)
DIST_TREE := $(DIST)/$(DIST_NAME)
DIST_GLIBC := 2.28
DIST_PLATFORM := linux-$(ARCH:x86_64=64)
DIST_PACKAGES := sysroot_$(DIST_PLATFORM)=$(DIST_GLIBC) gcc_impl_$(DIST_PLATFORM)=14 patchelf \
	glib elfutils zlib liblzma-devel zstd libcapstone xxhash libmicrohttpd metis=5.1
DIST_TOOLS := $(DIST)/tools/bin/$(ARCH)-conda-linux-gnu
# An old linker would warn of these notes in the objects that the wrapper adds to a user's link.
DIST_FLAGS_x86_64 := -Wa,-mx86-used-note=no

# This file tells which packages were installed.
ifneq ($(shell cat $(DIST)/tools.ok 2>/dev/null),$(DIST_PACKAGES))
$(DIST)/tools.ok: always
endif
$(DIST)/tools.ok:
	@command -v micromamba >/dev/null || \
		{ echo "make dist needs micromamba: see share/doc/installing.md"; exit 1; }
	$(SHOW) rm -rf $(DIST)/tools $(DIST)/build && micromamba create --yes --prefix $(DIST)/tools \
		--override-channels -c conda-forge $(DIST_PACKAGES) >$(DIST)/tools.log
	@echo $(DIST_PACKAGES) >$@

$(DIST)/borrowed.ok: share/dist/borrow-libraries $(wildcard share/dist/*.c) $(DIST)/tools.ok
	$(SHOW) $< $(DIST)/borrowed $(DIST_TOOLS)-gcc && touch $@

.PHONY: dist
dist: $(DIST)/borrowed.ok
	@rm -rf $(DIST_TREE) $(BUILD)/$(DIST_NAME).tar.gz
	@env -u CPATH -u C_INCLUDE_PATH -u LIBRARY_PATH -u LD_RUN_PATH -u PKG_CONFIG_PATH \
		PKG_CONFIG_LIBDIR=$(DIST)/borrowed/lib/pkgconfig:$(DIST)/tools/lib/pkgconfig \
		$(MAKE) --no-print-directory all install BUILD=$(DIST)/build PREFIX=$(DIST_TREE) DESTDIR= \
		CC="$(DIST_TOOLS)-gcc $(DIST_FLAGS_$(ARCH))" CFLAGS=-O2 \
		CPPFLAGS="-isystem $(DIST)/borrowed/include -DLIBARCHIVE_STATIC" \
		LDFLAGS="-L$(DIST)/borrowed/lib -Wl,-rpath-link,$(DIST)/tools/lib"
	$(PYTHON) -B share/dist/bundle.py $(DIST_TREE) $(DIST)/tools $(DIST)/borrowed
	$(PYTHON) -B share/dist/check.py $(DIST_TREE) $(DIST_GLIBC)
	@tar -czf $(DIST)/part.tar.gz -C $(DIST) --sort=name --owner=0 --group=0 --numeric-owner \
		--mode=go+rX,go-w $(DIST_NAME)
	mv $(DIST)/part.tar.gz $(BUILD)/$(DIST_NAME).tar.gz
