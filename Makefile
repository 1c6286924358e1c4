# Each target installs the Debian and PyPI packages that it needs, besides GCC 16 and CMake 4.4.
PYTHON ?= python3
BIN := .venv/bin
JOBS := $(shell nproc)

LIBRARY_PACKAGES := libhwy-dev nlohmann-json3-dev libfast-float-dev libxxhash-dev libcli11-dev \
	libutf8proc-dev libzstd-dev zlib1g-dev robin-map-dev libeigen3-dev liblbfgspp-dev libgtest-dev \
	libgmock-dev libsimdjson-dev
# Makes Clang use the libstdc++ of g++, since Debian 12's has no <format> or <print>.
GCC_INSTALL_FLAG = --gcc-install-dir=$(realpath $(dir $(shell g++ -print-libgcc-file-name)))
CXX_FILES = $(shell find include src python tests bench examples -name '*.[ch]pp')

.PHONY: demo build test lint format bench fuzz sanitize packages wheel installs clang arm64

demo: build
	$(BIN)/python examples/digits.py build/demo
	build/examples/quickstart build/demo/digits.csv build/demo/digits.model
	$(BIN)/rosenblatt train build/demo/digits.csv --test-size 0.25
	$(BIN)/rosenblatt probe build/demo/digits.csv --positive 0 --report build/demo/digits.html
	$(BIN)/rosenblatt demo all -o build/demo >build/demo/lessons.txt 2>&1
	$(BIN)/rosenblatt demo iris
	@printf '\nOpen these in a browser; build/demo has more, and lessons.txt explains them:\n'
	@printf '  %s\n' $(addprefix $(CURDIR)/build/demo/,iris.svg blobs.svg curve-poly.svg digits.html)

packages:
	@scripts/install-debian-packages ninja-build python3-dev python3-venv $(LIBRARY_PACKAGES)

.venv/installed: requirements-dev.txt | packages
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements-dev.txt
	@touch $@

build: .venv/installed
	@echo "Building; the first time takes a few minutes."
	$(BIN)/pip install -q --no-build-isolation --no-deps --config-settings build-dir=build \
		--config-settings cmake.define.ROSENBLATT_TESTS=ON .

test: build lint
	@scripts/install-debian-packages zstd strace chromium chromium-driver fonts-wqy-microhei
	build/tests/rosenblatt_tests --gtest_brief=1
	@# A font list that matplotlib made earlier would lack the font above.
	MPLCONFIGDIR=$(CURDIR)/build/matplotlib $(BIN)/pytest -q

lint: build
	@scripts/install-debian-packages clang-format-22 clang-tidy-22
	@echo clang-format
	@clang-format-22 --dry-run --Werror $(CXX_FILES)
	$(BIN)/ruff format --check -q
	$(BIN)/ruff check -q
	$(BIN)/mypy
	@echo clang-tidy
	@printf '%s\n' $(filter %.cpp,$(CXX_FILES)) | \
		xargs -P$(JOBS) -n1 clang-tidy-22 -p build --quiet --extra-arg=-fno-caret-diagnostics \
		--extra-arg=-Wno-ignored-optimization-argument --extra-arg=$(GCC_INSTALL_FLAG) \
		--removed-arg=-fno-thread-jumps

format: .venv/installed
	@scripts/install-debian-packages clang-format-22
	@clang-format-22 -i $(CXX_FILES)
	$(BIN)/ruff check -q --fix-only
	$(BIN)/ruff format -q

# SUITES selects suites from bench/run.py.
bench: build
	@scripts/install-debian-packages dataset-fashion-mnist time
	$(BIN)/pip install -q -r bench/requirements.txt
	$(BIN)/python bench/run.py $(SUITES)

# The wheel is built from the source distribution, which checks that too.
wheel: .venv/installed
	$(BIN)/pip install -q auditwheel build patchelf
	rm -rf dist && $(BIN)/python -m build -Ccmake.define.ROSENBLATT_STATIC_DEPENDENCIES=ON
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/repair-wheel dist/*-linux_*.whl

installs: wheel
	PYTHON=$(PYTHON) scripts/check-installs

# Builds the command and the C++ tests in directory $(1), with the CMake options $(2).
define build_variant
cmake -S . -B $(1) -G Ninja -DROSENBLATT_TESTS=ON $(2)
cmake --build $(1) -j$(JOBS) --target rosenblatt_tests rosenblatt_command
endef

clang: packages
	@scripts/install-debian-packages clang-22
	$(call build_variant,build-clang,-DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS=$(GCC_INSTALL_FLAG))
	build-clang/tests/rosenblatt_tests --gtest_brief=1

# Debian's simdjson is a shared library, which needs its run-time packages.
build-arm64/sysroot:
	scripts/create-arm64-sysroot $@ $(LIBRARY_PACKAGES) libsimdjson14 libstdc++6 libgcc-s1

arm64: export QEMU_LD_PREFIX := $(CURDIR)/build-arm64/sysroot
arm64: build build-arm64/sysroot
	@scripts/install-debian-packages clang-22 lld-22 qemu-user
	$(call build_variant,build-arm64,--toolchain cmake/arm64.cmake -DCMAKE_SYSROOT=$(QEMU_LD_PREFIX))
	qemu-aarch64 build-arm64/tests/rosenblatt_tests --gtest_brief=1
	scripts/check-arm64 $(BIN)/rosenblatt build-arm64/rosenblatt

SANITIZERS ?= address,undefined
SANITIZER_FLAGS := -O1 -g1 -fsanitize=$(SANITIZERS) -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
sanitize: build
	$(call build_variant,build-$(SANITIZERS),-DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_FLAGS="$(SANITIZER_FLAGS)")
	build-$(SANITIZERS)/tests/rosenblatt_tests --gtest_brief=1
	ASAN_OPTIONS=exitcode=66 UBSAN_OPTIONS=exitcode=66 \
		ROSENBLATT_COMMAND=$(CURDIR)/build-$(SANITIZERS)/rosenblatt \
		$(BIN)/pytest -q tests/cli --ignore tests/cli/test_docs.py

FUZZ_SECONDS ?= 60
fuzz: packages
	@scripts/install-debian-packages clang-22 libclang-rt-22-dev
	cmake -S . -B build-fuzz -G Ninja -DROSENBLATT_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++-22 \
		-DCMAKE_BUILD_TYPE=Fuzz -DCMAKE_CXX_FLAGS="$(GCC_INSTALL_FLAG) -O1 -g1 -D_GLIBCXX_ASSERTIONS \
		-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
	cmake --build build-fuzz --target fuzzers
	for target in table jsonl libsvm lines model; do \
		mkdir -p build-fuzz/corpus/$$target && \
		build-fuzz/tests/fuzz/fuzz_$$target -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -print_funcs=0 \
			-artifact_prefix=build-fuzz/ build-fuzz/corpus/$$target tests/fuzz/seeds/$$target || exit; \
	done
