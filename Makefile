PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --dirty 2>/dev/null || echo dev)
COMMIT ?= $(shell git rev-parse --short HEAD 2>/dev/null || echo unknown)
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

# The real agents that test-agents runs. Each set of versions has its own folder.
AGENTS = @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @earendil-works/pi-coding-agent@1.10.0
AGENTS_DIR = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/aid-ci/agents-$(firstword $(shell echo $(AGENTS) | cksum))
WITH_AGENTS = PATH="$(AGENTS_DIR)/node/bin:$$PATH" DL_TEST_AGENTS=$(AGENTS_DIR)/node_modules/.bin

# dl carries a build of its holder for each platform. The overlay puts them into it.
HOLDERS = bin/holders
BUILD = CGO_ENABLED=0 go build -trimpath -overlay $(HOLDERS)/overlay.json \
	-ldflags '-s -w -X aid/launch/cli.version=$(VERSION) -X aid/launch/cli.commit=$(COMMIT)'

.PHONY: holders build install test test-all test-agents test-devpod test-herdr lint demo bench dist clean

build: holders
	$(BUILD) -o bin/ ./cmd/...

holders:
	GOOS= GOARCH= go run ./launch/internal/holder/own/builds/pack $(HOLDERS) $(PLATFORMS)

# install(1) replaces the files, so a dl that is running goes on.
install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/aid bin/dl "$(DESTDIR)$(PREFIX)/bin"

# Go's test cache cannot see that the scripts depend on the programs they build. The scripts mostly
# wait, so they start first, and more of them run at once than there are cores. With -trimpath and no cgo,
# the tests share compiled packages with the programs. The race detector needs cgo, and make lint runs vet.
TEST = CGO_ENABLED=$(if $(filter -race,$(TESTFLAGS)),1,0) go test -trimpath -vet=off -count=1 -timeout=45m

test:
	$(TEST) -p=3 -parallel=10 -short $(TESTFLAGS) ./testscripts ./...

test-all:
	$(TEST) -parallel=8 $(TESTFLAGS) ./testscripts ./...

# The agents keep a core busy as they start, so few run at once.
test-agents: $(AGENTS_DIR)/installed
	$(WITH_AGENTS) go test -count=1 -parallel=2 -timeout=20m -run TestAgents $(TESTFLAGS) ./testscripts

# Whether npm runs install scripts depends on its version, so the one that is needed is run here.
# pi needs a newer Node.js than Debian's. Without one, its scripts are skipped.
$(AGENTS_DIR)/installed:
	if command -v micromamba >/dev/null; then micromamba create -q -y -p $(@D)/node -c conda-forge nodejs=24; fi
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund $(AGENTS)
	node $(@D)/node_modules/@anthropic-ai/claude-code/install.cjs
	touch $@

test-devpod:
	DL_TEST_DEVPOD=real go test -count=1 -timeout=60m -run 'Devpod|Devsy' $(TESTFLAGS) ./testscripts

test-herdr:
	DL_TEST_HERDR=real go test -count=1 -parallel=4 -timeout=20m -run TestHerdr $(TESTFLAGS) ./testscripts

lint:
	go vet ./...
	golangci-lint run
	GOOS=darwin golangci-lint run
	actionlint
	shellcheck $$(find . -name '*.sh') .ci/release .ci/run

demo:
	@go run ./testscripts/demo

bench: $(AGENTS_DIR)/installed
	@$(WITH_AGENTS) go run ./testscripts/bench $(BENCHFLAGS)

dist: build
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=aid-$(VERSION)-$$platform; \
		mkdir -p dist/$$name/completions; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(BUILD) -o dist/$$name/ ./cmd/...; \
		for shell in bash zsh fish; do bin/dl completion $$shell >dist/$$name/completions/dl.$$shell; done; \
		cp -R LICENSE README.md docs dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $$(command -v sha256sum || echo shasum -a 256) *.tar.gz >SHA256SUMS

clean:
	rm -rf bin dist
