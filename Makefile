PYTHON ?= python3
N ?= 12
# The newest Python that our dependencies support.
NEWEST_PYTHON := 3.15
BIN := .venv/bin
# Three processes suit two cores, because a test often waits for a subprocess, or for another test to compile a kernel.
IN_PARALLEL := --numprocesses 3 --dist worksteal
# Container images often set this variable, which would make each of the tests' many processes compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo docs test test-slow test-floors test-newest test-arm lint

# Enumerate a board, and show the first solutions.
demo: .venv/has-base
	$(BIN)/queens enumerate $(N) --out runs/$(N)
	$(BIN)/queens show runs/$(N) --unique --limit 2

# Write the two reference pages from the help and the docstrings. A test fails if they are out of date.
docs: .venv/has-base
	$(BIN)/python docs/generate.py

test: .venv/has-test
	$(BIN)/pytest $(IN_PARALLEL)

# The slow tests need root and Slurm, which .ci/run installs on Debian. The tests of a file that starts a server
# run as a group in one process.
test-slow: .venv/has-dev
	$(BIN)/pytest -m slow $(IN_PARALLEL) --dist loadgroup

# Run the default tests on the oldest release of each dependency that pyproject.toml allows.
test-floors:
	$(PYTHON) -m venv --clear .venv-floors
	$(PYTHON) .ci/floors.py > .venv-floors/floors.txt
	.venv-floors/bin/pip install --quiet --no-compile --constraint .venv-floors/floors.txt --editable ".[jobqueue,test]"
	.venv-floors/bin/pytest $(IN_PARALLEL)

# Run the default tests and the short soak on the newest Python, with a current OpenSSL. This needs micromamba and Slurm.
test-newest:
	rm -rf .venv-newest
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv-newest --channel conda-forge python=$(NEWEST_PYTHON) "openssl>=3.6" pip
	.venv-newest/bin/pip install --quiet --no-compile --editable ".[jobqueue,test]"
	.venv-newest/bin/pytest $(IN_PARALLEL)
	.venv-newest/bin/pytest -m slow tests/spanning/test_soak.py

# Check that the ARM build, under emulation, gives this machine's results. This needs apt-get and micromamba, and is slow.
test-arm: .venv/has-base
	.ci/arm $(BIN)/python

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-test: EXTRAS := [jobqueue,test]
.venv/has-dev: EXTRAS := [jobqueue,test,dev]
.venv/has-base .venv/has-test .venv/has-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".$(EXTRAS)"
	touch $@
