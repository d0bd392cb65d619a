# Needs Python 3.11 or later and a C compiler. Everything else is installed into .venv.
#
#   make demo                          train, predict and evaluate every task on data_samples/
#   make test [TESTS=arguments]        with SLPY_DATA=DIR, also on real corpora
#   make lint
#   make docs                          the manual as a site, in build/site
#   make bench DATA=DIR [BENCH=arguments]
#   make sanitize [TESTS=arguments]    tests under AddressSanitizer (Linux and GCC)
#   make clean

PYTHON ?= python3
VENV := .venv
BIN := $(CURDIR)/$(VENV)/bin
INSTALL := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check
CYTHON_SOURCES := $(shell find cython_ext -type f)

.PHONY: demo test lint docs bench sanitize clean
.DELETE_ON_ERROR:
.NOTPARALLEL:

demo: $(VENV)/.built
	@rm -rf build/demo && mkdir -p build/demo && cp data_samples/* build/demo
	@cd build/demo && PATH="$(BIN):$$PATH" bash ../../examples/demo.sh

test: $(VENV)/.built $(VENV)/.extra-test
	"$(BIN)/python" -m pytest -q -n auto --maxprocesses 4 --dist worksteal $(TESTS)

# cython-lint looks for pycodestyle on the PATH.
lint: $(VENV)/.extra-lint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	PATH="$(BIN):$$PATH" cython-lint $(filter %.pyx %.pxd,$(CYTHON_SOURCES))
	"$(BIN)/mypy"
	"$(BIN)/lint-imports" --no-cache --no-logo

# A broken link, or a page that the README does not list, is an error.
docs: $(VENV)/.extra-docs
	"$(BIN)/sphinx-build" --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site

ifeq ($(filter bench,$(MAKECMDGOALS))$(DATA),bench)
$(error name the folder of corpora: make bench DATA=DIR)
endif
bench: $(VENV)/.built $(VENV)/.extra-bench
	"$(BIN)/python" -m benchmarks "$(DATA)" $(BENCH)

# The checked package gets a copy of the tests, so that they and their children import it. Real
# corpora would take too long.
sanitize: TESTS = tests/io tests/features tests/tasks tests/api/estimators tests/test_*_models.py tests/test_every_solver.py
sanitize: $(VENV)/.extra-test
	SLPY_SANITIZE=1 "$(BIN)/python" setup.py -q build --build-temp build/checked --build-lib build/sanitize
	rm -rf build/sanitize/tests
	cp -R tests data_samples pyproject.toml build/sanitize
	cd build/sanitize && \
	  LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
	  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 PYTHONMALLOC=malloc \
	  SLPY_DATA= "$(BIN)/python" -m pytest -q --capture=sys $(TESTS)

clean:
	rm -rf $(VENV) build dist *.egg-info .*_cache .hypothesis slpy/_ext/*.so slpy/_ext/*/*.so
	find . -name __pycache__ -prune -exec rm -rf {} +

$(VENV)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("slpy needs Python 3.11 or later: make PYTHON=python3.11")'
	@echo "Installing slpy into $(VENV)"
	@$(PYTHON) -m venv $(VENV)
	@$(INSTALL) $$($(PYTHON) -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"])')
	@SLPY_SKIP_EXTENSIONS=1 $(INSTALL) --editable .
	@touch $@

$(VENV)/.extra-%: $(VENV)/.installed
	@echo "Installing slpy[$*] into $(VENV)"
	@SLPY_SKIP_EXTENSIONS=1 $(INSTALL) --editable ".[$*]"
	@touch $@

# Cython does not notice a change of its options.
$(VENV)/.built: $(VENV)/.installed setup.py $(CYTHON_SOURCES)
	@echo "Compiling the extensions"
	@$(if $(filter setup.py,$?),rm -rf build/cython)
	@"$(BIN)/python" setup.py -q build_ext --inplace
	@touch $@
