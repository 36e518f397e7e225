PYTHON ?= python3
N ?= 12
BIN := .venv/bin
# One more than two cores, since tests often wait: for a process, or for a kernel that another is compiling.
IN_PARALLEL := --numprocesses 3 --dist worksteal
# Container images often set this, and then each of the tests' many processes compiles the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-floors test-arm lint

# Enumerate a board, and show the first solutions.
demo: .venv/has-base
	$(BIN)/queens enumerate $(N) --out runs/$(N)
	$(BIN)/queens show runs/$(N) --unique --limit 2

test: .venv/has-test
	$(BIN)/pytest $(IN_PARALLEL)

# Needs root and Slurm; .ci/run installs that on Debian. Each file of tests/slow is a group, with its own server or reader.
test-slow: .venv/has-dev
	$(BIN)/pytest -m slow $(IN_PARALLEL) --dist loadgroup

# The default tests again, on the oldest release of each dependency that pyproject.toml allows.
test-floors:
	$(PYTHON) -m venv --clear .venv-floors
	$(PYTHON) .ci/floors.py > .venv-floors/floors.txt
	.venv-floors/bin/pip install --quiet --no-compile --constraint .venv-floors/floors.txt --editable ".[jobqueue,test]"
	.venv-floors/bin/pytest $(IN_PARALLEL)

# The ARM build under emulation must give the results of this machine. It needs apt-get and micromamba, and is slow.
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
