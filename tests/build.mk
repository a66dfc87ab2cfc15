# Debian's Python modules are there for its own Python only.
TEST_PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
SANITIZED := $(BUILD)/sanitized
FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 60
FUZZ_LIMIT := $(if $(FUZZ_RUNS),-runs=$(FUZZ_RUNS),-max_total_time=$(FUZZ_SECONDS))
# The one that goes through files is too slow for a count of runs.
ALL_FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZERS ?= $(filter-out $(if $(FUZZ_RUNS),experiment),$(ALL_FUZZERS))
GENERATORS := $(BUILD)/tests/generate $(BUILD)/tests/generate_raw
TEST_TOOLS := $(BUILD)/tests/units $(GENERATORS) $(BUILD)/tests/list_graph

.PHONY: check check-slow matrix sanitized checked-programs bench fuzz lint lint-format lint-others

$(BUILD)/tests/units: $(call objects,$(wildcard tests/unit/*.c)) $(ANALYZER_OBJECTS) \
		$(OBJ)/runtime/core/settings.o $(addprefix $(OBJ)/compiler-wrapper/,outline.o words.o) \
		$(addprefix $(OBJ)/runtime/attendant/,energy_files.o energy_tally.o)
	$(LINK) $(ANALYZER_LIBS) $(shell pkg-config --libs check)

$(BUILD)/tests/list_graph: $(OBJ)/tests/passes/list_graph.o $(ANALYZER_OBJECTS)
	$(LINK) $(ANALYZER_LIBS)

$(GENERATORS): $(BUILD)/tests/%: $(OBJ)/tests/bench/%.o
	$(LINK) $(WRITER_LIBS)

$(ALL_FUZZERS:%=$(BUILD)/tests/fuzz_%): $(BUILD)/tests/%: $(OBJ)/tests/fuzz/%.o $(ANALYZER_OBJECTS)
	$(LINK) -fsanitize=fuzzer $(ANALYZER_LIBS)

$(BUILD)/tests/fuzz_events: LDFLAGS += -Wl,--wrap=OTF2_EvtWriter_Enter,--wrap=OTF2_EvtWriter_Leave

checked-programs: $(BUILD)/tests/units $(BUILD)/tests/list_graph $(LIBEXEC)/waitline-analyzer \
	$(VIEWER) $(BUILD)/bin/waitline

sanitized:
	@$(MAKE) --no-print-directory BUILD=$(SANITIZED) checked-programs \
		CFLAGS="-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all"

# A file's tests share their programs, so one worker takes them all.
check: TESTS ?= tests -m 'not slow' --dist loadfile
check-slow: TESTS ?= tests -m slow
check check-slow: all $(TEST_TOOLS) sanitized
	WAITLINE_BUILD="$(abspath $(BUILD))" $(TEST_PYTHON) -B -m pytest -c tests/pytest.ini $(TESTS)

MATRIX ?= $(notdir $(wildcard tests/matrix/*))

matrix: all $(TEST_TOOLS) sanitized
	@status=0; for part in $(MATRIX); do echo "== $$part"; \
		WAITLINE_BUILD="$(abspath $(BUILD))" tests/matrix/$$part || status=1; done; exit $$status

bench: all $(GENERATORS)
	WAITLINE_BUILD="$(abspath $(BUILD))" $(TEST_PYTHON) -B tests/bench/bench.py $(ROWS)

fuzz: all
	@$(MAKE) --no-print-directory BUILD=$(FUZZ) CC=clang $(FUZZERS:%=$(FUZZ)/tests/fuzz_%) \
		CFLAGS="-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
	tests/fuzz/run "$(abspath $(BUILD))" $(FUZZ_LIMIT) $(FUZZERS)

SOURCE_FOLDERS := compiler-wrapper runtime analyzer filters tests share
sources = $(shell find $(SOURCE_FOLDERS) -name '$(1)')
TIDIED := $(patsubst %,$(BUILD)/tidy/%.ok,$(call sources,*.c))

lint: all lint-format lint-others $(TIDIED)

lint-format:
	@clang-format --dry-run -Werror $(call sources,*.[ch]) $(call sources,*.cpp)

lint-others:
	@$(TEST_PYTHON) -m flake8 --max-line-length 100 $(call sources,*.py)
	@$(TEST_PYTHON) -m mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy \
		runtime/mpi/generate.py tests/lint/layers.py $(wildcard share/dist/*.py share/python/*.py) \
		share/packaging/spack/packages/waitline/package.py
	@$(TEST_PYTHON) tests/lint/layers.py .
	@shellcheck .ci/run share/setup/install-packages tests/fuzz/run tests/matrix/* \
		share/completion/waitline share/dist/borrow-libraries tests/programs/use_example.sh \
		tests/programs/nodes share/packaging/deb/pack
	@cmake-lint --suppress-decorations --config-files share/packaging/cmake-lint.json -- \
		$(call sources,*.cmake) $(call sources,CMakeLists.txt)
	@tsc --noEmit --allowJs --checkJs --strict --target es2021 --lib es2021,dom \
		$(REPORT_SCRIPTS) share/report/data.d.ts
	@NODE_PATH=/usr/share/nodejs eslint --no-eslintrc -c share/report/.eslintrc.json \
		$(REPORT_SCRIPTS)
	@gfortran -fsyntax-only -Wall -Wextra -Werror -J $(OBJ) share/include/waitline.F90

$(BUILD)/tidy/%.ok: % .clang-tidy | $(OBJ)/mpi_functions.h
	@mkdir -p $(@D); clang-tidy --quiet $< -- $(SOURCE_FLAGS) -Ishare/include -fopenmp \
		$(call system_includes,$(filter -I%,$(shell $(or $(TIDY_MPICC),$(MPICC)) -show))) \
		> $@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

$(BUILD)/tidy/tests/programs/mpi4.c.ok: TIDY_MPICC := mpicc.mpich
