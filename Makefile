PYTHON ?= python3
BIN := .venv/bin
# Options for `anaphora serve`, as in: make run ARGS="--port 8080"
ARGS ?=

.PHONY: run test check check-wheel chromium

run: .venv/installed
	@exec $(BIN)/anaphora serve $(ARGS)

test: .venv/installed-dev chromium
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: .venv/installed-dev
	bash .ci/check-wheel

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --editable '.[dev]'
	touch $@

# The system's Chromium if there is one; else Debian's where that can be installed; else Playwright's.
chromium: .venv/installed-dev
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
	|| { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release \
		&& apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; } \
	|| $(BIN)/playwright install chromium
