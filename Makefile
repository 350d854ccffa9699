PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
CONTRACT := $(wildcard proto/skyaid/v1/*.proto)
TOOLS := buf grpcurl mediamtx seaweedfs kubernetes-helm etcd kubernetes-server kubernetes-client docker-compose
SERVED_TESTS := $(addprefix tests/,platform stored)

PYTEST_GROUP = $(BIN)/pytest $(if $(MARKS),-m '$(MARKS)')
WINDOWS := .venv/wine/python

.PHONY: demo serve test test-all test-served test-rest lint bench tools redis proto

demo: .venv/installed
	$(BIN)/python -m sample runs/demo
	$(BIN)/skyaid analyze runs/demo/composed-fly-over.mp4 --out runs/demo/search --video --overwrite
	$(BIN)/skyaid analyze runs/demo/composed-first-aid.mp4 --out runs/demo/assist --mode assist --video --overwrite
	@echo "Open runs/demo/search/report.html and runs/demo/assist/report.html in a browser."

serve: .venv/installed-to-serve redis
	exec $(BIN)/skyaid serve $(ARGS)

test: lint
	$(BIN)/pytest $(or $(ARGS),-m 'not (server or data or slow or long)')

# A test whose tool or data is missing is skipped, and says so.
test-all: lint
	-$(MAKE) --keep-going tools $(WINDOWS)/installed
	$(MAKE) --jobs 2 --keep-going --output-sync test-served test-rest

# The two groups take about as long as each other.
test-served:
	$(PYTEST_GROUP) $(SERVED_TESTS)

test-rest:
	OMP_NUM_THREADS=1 $(PYTEST_GROUP) $(addprefix --ignore=,$(SERVED_TESTS))

lint: .venv/installed-for-tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-for-tests
	$(INSTALL) lap fire
	$(INSTALL) --no-deps sahi==0.12.8  # it asks for an OpenCV that collides with the headless one
	-$(MAKE) --keep-going tools
	$(BIN)/python -m loadtests.bench $(ARGS)

proto: .venv/installed-for-tests
	$(BIN)/python -m grpc_tools.protoc -Iproto --python_out=services --pyi_out=services $(CONTRACT)
	$(BIN)/python -m grpc_tools.protoc -Iproto --grpc_python_out=services $(filter-out %/types.proto,$(CONTRACT))

tools: redis .venv/tools/installed .venv/triton/installed

redis:
	@if command -v redis-server >/dev/null || command -v valkey-server >/dev/null; then :; \
	elif command -v apt-get >/dev/null; then $(AS_ROOT) apt-get update -qq && $(AS_ROOT) apt-get install -y -qq redis-server; \
	elif command -v dnf >/dev/null; then $(AS_ROOT) dnf install -y valkey; \
	elif command -v brew >/dev/null; then brew install redis; \
	else echo "Install redis-server or valkey-server, and put it on PATH."; exit 1; fi

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/installed-to-serve: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[serve]'
	touch $@ .venv/installed

.venv/installed-for-tests: pyproject.toml training/pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[test,hub,serve]' --editable training
	touch $@ .venv/installed .venv/installed-to-serve

.venv/tools/installed: | $(BIN)/python
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv/tools --channel conda-forge $(TOOLS)
	touch $@

# NVIDIA's server, from their wheel. It embeds an older Python, and with numpy 2 its models return empty tensors.
.venv/triton/installed: | $(BIN)/python
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv/triton --channel conda-forge python=3.11 pip
	.venv/triton/bin/pip install --quiet --no-deps nvidia-pytriton==0.7.0
	.venv/triton/bin/pip install --quiet onnxruntime 'numpy<2'
	touch $@

# Windows' Python with skyaid's dependencies, for Wine. pip reads markers as on Linux, so two packages are named here.
# It lies two folders down, or it would take .venv for its own environment.
# Wine 8 lacks a library that Rust extensions import, and crashes on the WMI queries of `platform`.
$(WINDOWS)/installed: pyproject.toml | $(BIN)/python
	rm -rf $(WINDOWS)
	micromamba create --quiet --yes --prefix $(CURDIR)/$(WINDOWS) --channel conda-forge --platform win-64 \
		python=$(shell cat .python-version)
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir $(WINDOWS) .
	$(INSTALL) --no-compile --target $(WINDOWS)/Lib/site-packages --platform win_amd64 --only-binary=:all: \
		$(WINDOWS)/skyaid-*.whl colorama tzdata
	rm -r $(WINDOWS)/Lib/site-packages/skyaid $(WINDOWS)/DLLs/_wmi.pyd
	printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > $(WINDOWS)/prng.def
	x86_64-w64-mingw32-ld --shared -e 0 $(WINDOWS)/prng.def -o $(WINDOWS)/bcryptprimitives.dll
	touch $@
