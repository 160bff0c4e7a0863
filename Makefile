VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
TAGS    := urfave_cli_no_docs
# Packages set this to -trimpath. Without it, builds and tests share what Go has compiled.
TRIM    :=
GOBUILD  = CGO_ENABLED=0 go build $(TRIM) -tags $(TAGS) -ldflags '-s -w -X nightcrew/pkg/cli.Version=$(VERSION)'

CLIENT_VERSION := 2.1.358
CODEX_VERSION  := 0.177.4
LINT_VERSION   := v2.15.0
CLIENT         := .cache/claude/version-$(CLIENT_VERSION)
CODEX          := .cache/codex/version-$(CODEX_VERSION)
LINT           := .cache/lint-$(LINT_VERSION)/golangci-lint

# The names of the tests that only the tag real builds.
REAL = $(shell grep -rl --include='*_test.go' '^//go:build real' cmd packaging pkg test | xargs sed -n 's/^func \(Test[A-Za-z0-9_]*\).*/\1/p' | paste -sd'|' -)

.PHONY: build demo run test test-all test-race test-real lint client soak fuzz bench clean

build:
	@test -d bin || echo "Building; the first time takes a minute or two." >&2
	@$(GOBUILD) -o bin/ ./cmd/...

demo: build
	@scripts/demo

# The goal travels in the environment and unexpanded, so that it may hold quotes and dollars.
unexport GOAL
run: export CREW_GOAL := $(value GOAL)
run: build
	@test -n "$(REPO)" -a -n "$$CREW_GOAL" || { echo 'usage: make run REPO=/path/to/repo GOAL="what to build" [UNTIL=07:00]' >&2; exit 64; }
	@bin/crew run --repo "$(patsubst ~/%,$(HOME)/%,$(REPO))" $(if $(UNTIL),--until "$(UNTIL)") -- "$$CREW_GOAL"

# Tests run the built programs, whose sources Go's test cache does not see: hence -count=1.
test:
	CGO_ENABLED=0 go test -count=1 -tags $(TAGS) ./...

test-all: lint test-race test-real

lint: $(LINT)
	go vet -tags $(TAGS),real,bench ./...
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go vet -tags $(TAGS) ./...
	GOOS=darwin GOARCH=arm64 $(GOBUILD) -o .cache/darwin/ ./cmd/...
	$(LINT) run

# The quick tests again, with the tests and the programs both under the race detector.
test-race:
	CREW_TEST_RACE=1 scripts/no-skips -race -tags $(TAGS) ./...

# The real clients, systemd, mblaze and the crash test. It needs root, for the namespaces.
test-real: client
	CGO_ENABLED=0 scripts/no-skips -p 1 -timeout 40m -tags $(TAGS),real -run '^($(REAL))$$' ./...

soak:
	CGO_ENABLED=0 CREW_TEST_KILLS=10000 go test -count=1 -timeout 0 -v -tags $(TAGS),real -run TestCrash ./test

fuzz:
	scripts/fuzz

bench: build client
	CGO_ENABLED=0 go test -count=1 -timeout 30m -v -tags $(TAGS),bench ./bench

client: $(CLIENT) $(CODEX)
$(CLIENT):
	npm install --no-audit --no-fund --prefix .cache/claude @anthropic-ai/claude-code@$(CLIENT_VERSION)
	touch $@

$(CODEX):
	npm install --no-audit --no-fund --prefix .cache/codex @openai/codex@$(CODEX_VERSION)
	touch $@

$(LINT):
	GOBIN=$(abspath $(dir $@)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

clean:
	rm -rf bin dist .cache

-include packaging/packaging.mk
