PREFIX ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --dirty 2>/dev/null || echo dev)
COMMIT ?= $(shell git rev-parse --short HEAD 2>/dev/null || echo unknown)
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

BUILD = CGO_ENABLED=0 go build -trimpath \
	-ldflags '-s -w -X aid/launch/cli.version=$(VERSION) -X aid/launch/cli.commit=$(COMMIT)'

.PHONY: build install test test-devpod lint demo bench dist clean

build:
	$(BUILD) -o bin/ ./cmd/...

# install(1) replaces the files, so a dl that is running goes on.
install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/aid bin/dl "$(DESTDIR)$(PREFIX)/bin"

# Go's test cache cannot see that the scripts depend on the programs they build.
# The scripts mostly wait, so more of them run at once than there are cores.
test:
	go test -count=1 -parallel=6 -timeout=20m $(TESTFLAGS) ./...

test-devpod:
	DL_TEST_DEVPOD=real go test -count=1 -timeout=30m $(TESTFLAGS) -run Devpod ./testscripts

lint:
	go vet ./...
	golangci-lint run

demo:
	@go run ./testscripts/demo

bench:
	@go run ./testscripts/bench $(BENCHFLAGS)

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
