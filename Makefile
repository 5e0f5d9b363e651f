PREFIX ?= /usr/local
PHOTOS ?= ../shared/data/birds/photos

# The peers run in their own virtual environment, unless PYTHON names an interpreter that has their requirements.
PEERS_ENV := build/venv-peers
PYTHON ?= $(PEERS_ENV)/bin/python

LINT_ENV := build/venv-lint
GOLANGCI_VERSION := 2.15.0
GOLANGCI := build/tools/golangci-lint-$(GOLANGCI_VERSION)
NATIVE_SOURCES = $(shell find cgo kernels -name '*.[ch]' -o -name '*.[ch]pp')
JOBS = $(shell getconf _NPROCESSORS_ONLN)

.PHONY: build packages demo test bench install clean lint lint-go lint-native lint-python cross-arm64
.DELETE_ON_ERROR:

build:
	go build -o bin/regioncap ./cmd/regioncap

packages:
	@scripts/install-packages ca-certificates g++ libdnnl-dev libjpeg-dev

demo: packages
	@$(MAKE) --no-print-directory build
	bin/regioncap caption docs/demo.jpg

test: packages
	go test ./...

bench: packages $(if $(filter $(PEERS_ENV)/%,$(PYTHON)),$(PEERS_ENV)/installed)
	@$(MAKE) --no-print-directory build
	go run ./bench/compare --python "$(PYTHON)" --photos "$(PHOTOS)"

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/regioncap "$(DESTDIR)$(PREFIX)/bin/regioncap"

clean:
	rm -rf bin build

lint: lint-go lint-native lint-python

lint-go: packages $(GOLANGCI)
	$(GOLANGCI) run
	CGO_ENABLED=0 go build ./trope

lint-native: packages
	@scripts/install-packages clang-format cmake
	clang-format --dry-run --Werror $(NATIVE_SOURCES)
	cmake -S . -B build/native
	cmake --build build/native --parallel $(JOBS)

lint-python: $(LINT_ENV)/installed
	$(LINT_ENV)/bin/ruff check
	$(LINT_ENV)/bin/ruff format --check bench scripts
	$(LINT_ENV)/bin/mypy

cross-arm64: packages
	@scripts/install-packages cmake g++-aarch64-linux-gnu
	cmake -S . -B build/arm64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
		-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
	cmake --build build/arm64 --parallel $(JOBS)

# Building the linter takes minutes, so an installed one of the right version is used if there is one.
$(GOLANGCI):
	@mkdir -p $(@D)
	@for found in "$$(command -v golangci-lint)" "$$(go env GOPATH)/bin/golangci-lint"; do \
		if [ "$$("$$found" version --short 2>/dev/null)" = $(GOLANGCI_VERSION) ]; then exec cp "$$found" $@; fi; \
	done; \
	echo "Building golangci-lint $(GOLANGCI_VERSION)"; \
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION) && \
	mv $(@D)/golangci-lint $@

$(PEERS_ENV)/installed: bench/peers/requirements.txt
$(LINT_ENV)/installed: scripts/lint-requirements.txt
$(PEERS_ENV)/installed $(LINT_ENV)/installed:
	@python3 -c 'import ensurepip' 2>/dev/null || scripts/install-packages python3-venv
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --requirement $^
	@touch $@
