# Short names for common jobs; CMake does the building. Recipes use relative paths, so the checkout's may have spaces.
#
#   make              build build/ttsprep, first installing the system packages that are missing
#   make demo         align and prepare data-samples/ into demo-output/, and verify the result
#   make install      install the command, library, manual   PREFIX=FOLDER (/usr/local)          DESTDIR=FOLDER
#   make deb          make a Debian package in build/
#   make wheel        make a wheel that carries its libraries, in dist/                         CUDA=OFF
#   make test         run the tests, and list those that were skipped
#   make test-nemo    run the tests against the real NeMo    NEMO=PATH to a NeMo 2.4 checkout    PYTEST_FLAGS=...
#   make test-report  test the report in headless Chromium, and the ranking of planted faults     PYTEST_FLAGS=...
#   make test-install test the .deb, the installed library and the Python package               PYTEST_FLAGS=...
#   make test-nemo3   load and train with NeMo 3.0 too       the same variables
#   make test-trainers  run the tests against the real Piper, Matcha-TTS and Coqui               PYTEST_FLAGS=...
#   make test-threads run the threaded stages under ThreadSanitizer, built in build-threads/
#   make test-slurm   run a sharded build on a one-node Slurm, as root, first installing Slurm
#   make bench        compare speed with NeMo and librosa    MANIFEST=FILE of speech   MFA=1   BENCH_FLAGS=...
#   make gpu-check    test and time the CUDA path on a real GPU (BUNDLE=DIR: from a bundle made beforehand)
#   make bench-aligner  measure the aligner                  MFA=1 to run MFA beside it
#   make bench-segment  measure segment                      CTC=1 to run ctc-segmentation beside it
#   make bench-coqui  compare layout=coqui with Coqui's own precomputation     MANIFEST=FILE   BENCH_FLAGS=...
#   make bench-text   compare the spoken form's speed with NeMo's normalizer   TEXT=FILE of lines   BENCH_FLAGS=...
#   make fuzz         fuzz each parser, with Clang           SECONDS=N for each (600)            TARGETS=...
#   make lint         run the formatters' checks and the linters
#   make clean        remove what the targets above made in this folder
#
# BUILD=FOLDER, JOBS=N and CMAKE_FLAGS=... change the build. The environment variable TTSPREP_DATA names a folder of
# recorded speech; tests that need it are skipped without it. QUICK=1 shortens test-nemo, test-nemo3 and lint, as
# docs/development.md says.

BUILD = build
JOBS = $(shell nproc 2>/dev/null || echo 2)
CMAKE_FLAGS =
NEMO = $(or $(TTSPREP_NEMO),$(if $(TTSPREP_DATA),$(TTSPREP_DATA)/nemo))
MANIFEST =
TEXT =
PREFIX = /usr/local
CUDA = AUTO
SECONDS = 600
TARGETS =

CONFIGURE = cmake -S . -B "$(BUILD)" $(CMAKE_FLAGS)
# This make's flags and variables are not meant for the makefiles that CMake generates.
COMPILE = env -u MAKEFLAGS -u MAKELEVEL cmake --build "$(BUILD)" --parallel $(JOBS)
# Given with ~, as in NEMO=~/NeMo, a path can reach make unexpanded.
path = "$(if $(filter ~/%,$(firstword $(1))),$$HOME$(patsubst ~/%,/%,$(1)),$(1))"

.PHONY: all demo install deb wheel test test-nemo test-nemo3 test-trainers test-install test-report test-slurm test-threads nemo-configs bench bench-aligner bench-coqui bench-segment bench-text fuzz gpu-check lint clean
.NOTPARALLEL:

all:
	@scripts/install-deps build
	$(CONFIGURE)
	$(COMPILE) --target ttsprep_cli

demo: all
	"$(BUILD)/ttsprep" build data-samples/manifest.jsonl --val data-samples/val.jsonl -o demo-output durations=align
	"$(BUILD)/ttsprep" verify demo-output

install: all
	cmake --install "$(BUILD)" --prefix $(call path,$(PREFIX))

deb: all
	@scripts/install-deps deb
	$(COMPILE) --target package

wheel:
	@scripts/install-deps wheel
	python=$$(scripts/reference-env package) && \
	    env -u MAKEFLAGS -u MAKELEVEL CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) "$$python" scripts/make_wheel.py dist --cuda $(CUDA)

test-install: deb
	@scripts/install-deps wheel
	@test "$$(id -u)" != 0 || scripts/install-deps chroot
	python=$$(scripts/reference-env package) && nemo=$$(scripts/reference-env nemo) && \
	    TTSPREP_BUILD="$(BUILD)" TTSPREP_LIBROSA_PYTHON="$$nemo" "$$python" -m pytest tests/install $(PYTEST_FLAGS)

test:
	@scripts/install-deps test
	$(CONFIGURE) -DTTSPREP_TESTS=ON
	$(COMPILE)
	@scripts/run-tests "$(BUILD)" --parallel $(JOBS)

test-nemo: nemo-configs all
	python=$$(scripts/reference-env nemo) && \
	    TTSPREP_BUILD="$(BUILD)" TTSPREP_NEMO=$(call path,$(NEMO)) "$$python" -m pytest tests/nemo $(PYTEST_FLAGS)

# The rest of tests/nemo holds us to NeMo 2.4's own behaviour.
NEMO3_TESTS = tests/nemo/test_training.py tests/nemo/test_feature_layout.py tests/nemo/test_languages.py \
    tests/nemo/test_verify_versions.py tests/nemo/test_finetuning.py
ifdef QUICK
NEMO3_TESTS = tests/nemo/test_training.py::test_several_speakers tests/nemo/test_training.py::test_durations_as_durs_file \
    tests/nemo/test_feature_layout.py::test_several_speakers \
    tests/nemo/test_feature_layout.py::test_files_and_statistics_are_the_featurizers \
    tests/nemo/test_languages.py::test_no_letter_is_lost[hindi] tests/nemo/test_verify_versions.py \
    tests/nemo/test_finetuning.py
endif
test-nemo3: nemo-configs all
	python=$$(scripts/reference-env nemo3) && \
	    TTSPREP_BUILD="$(BUILD)" TTSPREP_NEMO=$(call path,$(NEMO)) "$$python" -m pytest \
	    $(NEMO3_TESTS) $(PYTEST_FLAGS)

# Checked before anything is built or installed.
nemo-configs:
	@test -n "$(NEMO)" && test -d $(call path,$(NEMO))/examples/tts/conf || { \
	    echo "make test-nemo needs NeMo's YAML files, which its wheel lacks$(if $(NEMO), and which are not in $(NEMO))."; \
	    echo "Run make test-nemo NEMO=PATH, where PATH is a checkout of NeMo 2.4, or a folder that holds its"; \
	    echo "examples/tts/conf and scripts/tts_dataset_files."; exit 2; } >&2

test-trainers: all
	@scripts/install-deps test
	python=$$(scripts/reference-env trainers) && \
	    TTSPREP_BUILD="$(BUILD)" "$$python" -m pytest tests/trainers/real $(PYTEST_FLAGS)

test-threads: BUILD = build-threads
test-threads:
	@scripts/install-deps test
	$(CONFIGURE) -DTTSPREP_TESTS=ON -DTTSPREP_CUDA=OFF -DTTSPREP_SANITIZE=thread -DCMAKE_C_FLAGS_RELEASE=-O1
	$(COMPILE) --target test_faults_threads test_pool
	@scripts/run-tests "$(BUILD)" --parallel $(JOBS) --tests-regex '^(faults_threads|pool)$$'

test-report: all
	@scripts/install-deps browser
	python=$$(scripts/reference-env nemo) && TTSPREP_BUILD="$(BUILD)" "$$python" -m pytest tests/report $(PYTEST_FLAGS)

test-slurm: all
	tests/workflow/test_slurm "$(BUILD)/ttsprep"

bench:
	@scripts/install-deps test
	$(CONFIGURE) -DTTSPREP_BENCH=ON -DTTSPREP_TESTS=ON
	$(COMPILE) --target ttsprep_bench_decode ttsprep_bench_trusting
	$(COMPILE) --target ttsprep_cli ttsprep_bench_floor ttsprep_bench_kernels ttsprep_bench_measure ttsprep_bench_read
	nemo=$$(scripts/reference-env nemo) && librosa1=$$(scripts/reference-env librosa1) && \
	    $(if $(MFA),mfa=$$(scripts/reference-env mfa) &&) \
	    "$$nemo" -m bench --build "$(BUILD)" --librosa1 "$$librosa1" $(if $(MFA),--mfa "$${mfa%/*}/mfa") \
	    $(if $(MANIFEST),--manifest $(call path,$(MANIFEST))) $(BENCH_FLAGS)

fuzz:
	@scripts/install-deps test
	scripts/fuzz $(SECONDS) $(TARGETS)

bench-aligner:
	@scripts/install-deps build
	$(CONFIGURE) -DTTSPREP_BENCH=ON
	$(COMPILE) --target ttsprep_cli ttsprep_bench_measure
	nemo=$$(scripts/reference-env nemo) && $(if $(MFA),mfa=$$(scripts/reference-env mfa) &&) \
	    "$$nemo" -m bench.aligner --build "$(BUILD)" $(if $(MFA),--mfa "$${mfa%/*}/mfa") $(BENCH_FLAGS)

bench-segment:
	@scripts/install-deps build
	$(CONFIGURE) -DTTSPREP_BENCH=ON
	$(COMPILE) --target ttsprep_cli ttsprep_bench_measure
	nemo=$$(scripts/reference-env nemo) && $(if $(CTC),ctc=$$(scripts/reference-env ctc) &&) \
	    "$$nemo" -m bench.segment --build "$(BUILD)" $(if $(CTC),--ctc "$$ctc") $(BENCH_FLAGS)

bench-coqui:
	@scripts/install-deps build
	$(CONFIGURE) -DTTSPREP_BENCH=ON
	$(COMPILE) --target ttsprep_cli ttsprep_bench_measure
	python=$$(scripts/reference-env trainers) && \
	    "$$python" -m bench.coqui --build "$(BUILD)" $(if $(MANIFEST),--manifest $(call path,$(MANIFEST))) $(BENCH_FLAGS)

bench-text:
	@scripts/install-deps build
	$(CONFIGURE) -DTTSPREP_BENCH=ON
	$(COMPILE) --target ttsprep_bench_expand
	python=$$(scripts/reference-env nemo-text) && \
	    "$$python" -m bench.expand --build "$(BUILD)" $(if $(TEXT),--text $(call path,$(TEXT))) $(BENCH_FLAGS)

gpu-check:
ifdef BUNDLE
	"$(BUNDLE)/run"
else
	@scripts/install-deps test
	scripts/gpu-check
endif

lint:
	@scripts/install-deps lint
	scripts/lint

clean:
	rm -rf build build-*/ demo-output dist .mypy_cache .pytest_cache .ruff_cache
