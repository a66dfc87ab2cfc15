# What lets other tools find an installed tree. None of these files holds the prefix: each works it
# out from its own place, so that the tree can be moved.
CMAKE_PACKAGE := $(BUILD)/lib/cmake/Waitline
MODULE_FILE := $(BUILD)/share/modulefiles/waitline/$(VERSION)
PRODUCTS += $(BUILD)/lib/pkgconfig/waitline.pc $(MODULE_FILE) \
	$(call copied,share/packaging/cmake,lib/cmake/Waitline,*.cmake)

FILL_IN_VERSION = $(SHOW) sed 's/@VERSION@/$(VERSION)/g' $< > $@

$(BUILD)/lib/pkgconfig/waitline.pc: share/packaging/waitline.pc $(SETTINGS)
	$(FILL_IN_VERSION)

$(MODULE_FILE): share/packaging/modulefile.tcl $(SETTINGS)
	$(FILL_IN_VERSION)

$(CMAKE_PACKAGE)/%: share/packaging/cmake/% $(SETTINGS)
	$(FILL_IN_VERSION)

# DEBFULLNAME and DEBEMAIL are what Debian's own tools read.
DEB_VERSION ?= $(VERSION)
DEB_MAINTAINER ?= $(or $(DEBFULLNAME),Unnamed builder) <$(or $(DEBEMAIL),builder@waitline.example)>
DEB := $(abspath $(BUILD))/deb

.PHONY: deb
deb: export DEB_VERSION := $(DEB_VERSION)
deb: export DEB_MAINTAINER := $(DEB_MAINTAINER)
deb: all
	@rm -rf $(DEB)
	@$(MAKE) --no-print-directory --silent install DESTDIR=$(DEB)/debian/waitline PREFIX=/usr
	@share/packaging/deb/pack $(DEB) $(BUILD)
