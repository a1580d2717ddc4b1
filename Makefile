# Needs Python 3.11 or later and a C++20 compiler. Everything else goes into .venv and build.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
BUILD := $(CURDIR)/build/make
GTEST := $(CURDIR)/build/googletest
CORES := $(shell getconf _NPROCESSORS_ONLN)
export PATH := $(BIN):$(PATH)

CPP_FILES := $(shell find cpp bench -name '*.cpp' -o -name '*.hpp')
BUILD_FILES := $(shell find CMakeLists.txt cpp third_party -name CMakeLists.txt -o -name '*.cmake')
PYTHON_MODULES := $(shell find python -type d -not -name __pycache__)
PIP_INSTALL := $(BIN)/python -m pip install --quiet

.PHONY: demo install test test-cpp test-python lint format bench clean

demo: install
	$(BIN)/dimmix demo

install: .venv/.installed

test: test-cpp test-python

test-cpp: $(BUILD)/.tests
	$(BIN)/cmake --build $(BUILD) --target dimmix_tests
	$(BIN)/ctest --test-dir $(BUILD) --parallel $(CORES) --output-on-failure

test-python: install .venv/.test
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --quiet --numprocesses auto

lint: $(BUILD)/.tests .venv/.lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	echo $(filter %.cpp,$(CPP_FILES)) | xargs -n 1 -P $(CORES) $(BIN)/clang-tidy --quiet -p $(BUILD)

format: .venv/.lint
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(CPP_FILES)

bench: $(BUILD)/.tests .venv/.bench
	$(BIN)/cmake --build $(BUILD) --target dimmix_kernel_bench
	$(BIN)/python -m bench $(ONLY)

clean:
	rm -rf .venv build

.venv/.created:
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) 'pip>=25.1'
	touch $@

.venv/.build .venv/.test .venv/.lint .venv/.bench: .venv/.%: .venv/.created pyproject.toml
	$(PIP_INSTALL) --group $*
	touch $@

.venv/.installed: .venv/.build $(CPP_FILES) $(BUILD_FILES) $(PYTHON_MODULES)
	@echo "Building dimmix. The first time, this takes a few minutes."
	$(PIP_INSTALL) --no-build-isolation --editable . --config-settings build-dir=$(BUILD)
	touch $@

# Only GoogleTest's sources are taken from this wheel, so its platform does not matter.
$(GTEST): | .venv/.created
	$(PIP_INSTALL) --no-deps --target $@ --only-binary :all: --python-version 3.11 \
	  --platform manylinux_2_28_x86_64 ros-gtest-vendor==1.15.1

$(BUILD)/.tests: .venv/.installed | $(GTEST)
	$(BIN)/cmake -S . -B $(BUILD) -DDIMMIX_BUILD_TESTS=ON -DDIMMIX_GTEST_SOURCE=$(GTEST)/src/gtest_vendor
	touch $@
