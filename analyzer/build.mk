PRODUCTS += $(LIBEXEC)/waitline-analyzer

ANALYZER_OBJECTS := $(call objects,$(filter-out analyzer/view/%,$(wildcard analyzer/*/*.[cS]))) \
	$(WRITER_OBJECTS)
LINKED_ARCHIVE := $(if $(filter -DLIBARCHIVE_STATIC,$(CPPFLAGS)),libarchive)
ANALYZER_LIBS := $(WRITER_LIBS) $(shell pkg-config --libs jansson $(LINKED_ARCHIVE) zlib) -lmetis -ldl

$(LIBEXEC)/waitline-analyzer: $(OBJ)/analyzer/main.o $(ANALYZER_OBJECTS)
	$(LINK) $(ANALYZER_LIBS)

# All else works without libmicrohttpd.
VIEWER := $(if $(shell pkg-config --exists libmicrohttpd && echo found),$(LIBEXEC)/waitline-viewer)
VIEWER_OBJECTS := $(call objects,$(wildcard analyzer/view/*.c))
PRODUCTS += $(VIEWER)

$(VIEWER_OBJECTS): OWN_FLAGS = $(shell pkg-config --cflags libmicrohttpd)
$(LIBEXEC)/waitline-viewer: $(VIEWER_OBJECTS) $(ANALYZER_OBJECTS)
	$(LINK) $(ANALYZER_LIBS) $(shell pkg-config --libs libmicrohttpd)

REPORT_SCRIPTS := $(addprefix share/report/,common.js state.js server.js scenes.js axis.js rows.js \
	timeline.js moments.js strips.js steps.js profile.js tree.js spread.js flame.js tables.js \
	sources.js start.js)

$(OBJ)/report.js: $(REPORT_SCRIPTS)
	$(SHOW) cat $^ > $@

$(OBJ)/analyzer/present/assets.o: $(OBJ)/report.js share/report/report.css share/report/explorer.html
$(OBJ)/analyzer/present/assets.o: OWN_FLAGS := -Wa,-I$(OBJ)
