PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
BIN := .venv/bin

.PHONY: start test quick site site-test pictures plan-test gradescope-test lint build check-build bench binder-test colab-test lowest-test wine-test

start: .venv/course-installed
	$(BIN)/scaling-course start

test: .venv/tools-installed
	$(BIN)/pytest -n 2 --dist loadgroup

SLOW_TESTS := classroom test_browser.py test_installing.py test_mutants.py test_notebooks.py test_problems.py test_questions.py
quick: .venv/tools-installed
	$(BIN)/pytest -n 2 -m "not (browser or whole_site or whole_plan or whole_autograder)" $(addprefix --ignore tests/,$(SLOW_TESTS))

lint: .venv/tools-installed
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

build: .venv/course-installed
	$(BIN)/scaling-course build

check-build: .venv/course-installed
	$(BIN)/scaling-course build --check

site: .venv/course-installed
	$(BIN)/scaling-course site --to site

site-test: .venv/tools-installed
	REQUIRE_BROWSER=1 $(BIN)/pytest -m whole_site -s tests/publishing/test_whole_site.py

pictures: .venv/tools-installed
	$(BIN)/python -m tests.pictures

# Without compiled bytecode every baseline would be slow, which would flatter the ratios.
bench: export PYTHONDONTWRITEBYTECODE :=
bench: .venv/tools-installed
	$(BIN)/python -m compileall -q helpers
	$(BIN)/python -m tests.benchmarks.diagnosis
	$(BIN)/python -m tests.benchmarks.before_and_after
	$(BIN)/python -m tests.benchmarks.notebooks
	$(BIN)/python -m tests.benchmarks.sliders
	$(BIN)/python -m tests.benchmarks.grading --large

plan-test: .venv/tools-installed
	$(BIN)/pytest -m whole_plan tests/plans

gradescope-test: .venv/tools-installed
	$(BIN)/pytest -m whole_autograder -s tests/gradescope

binder-test:
	bash tests/binder/run

colab-test: .venv/tools-installed
	bash tests/colab/run

wine-test: .venv/course-installed
	bash tests/wine/run

lowest-test:
	PYTHON=$(PYTHON) bash tests/lowest/run

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/course-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e .
	touch $@

.venv/tools-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[test]"
	touch $@ .venv/course-installed
