NFPM := github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
VERSION ?= 0.0.0+git$(shell git log -1 --format=%cd.%h --date=format:%Y%m%d%H%M 2>/dev/null)
TESTFLAGS ?= -short
# Collecting garbage less often saves the short tests a quarter of their time. The others keep poolmeter's own pacing.
TESTENV := $(if $(filter -short,$(TESTFLAGS)),GOGC=400)
GOARCH ?= $(shell go env GOARCH)

.PHONY: build demo test bench generate screenshot lint dist clean

build: ## Build bin/poolmeter
	CGO_ENABLED=0 go build -o bin/poolmeter ./cmd/poolmeter

demo: build ## Bill generated history, then meter live
	@bin/poolmeter demo

test: ## Run the tests on SQLite and PostgreSQL; an empty TESTFLAGS adds the other services
	$(TESTENV) go test $(TESTFLAGS) -timeout 60m ./...

bench: ## Run the benchmarks
	go test -run '^$$' -bench . -benchtime 1x -p 1 -timeout 120m ./...

generate: ## Rewrite the generated files
	UPDATE=1 go test -run 'IsCurrent$$' ./...

screenshot: ## Take the README's picture of the console; it needs Chromium
	POOLMETER_TEST_REQUIRE=1 SCREENSHOT=$(CURDIR)/docs/images/console.png go test -count 1 -run '^TestHoveringShowsTheSplit$$' ./internal/console

lint: ## Run go vet and golangci-lint
	go vet ./...
	golangci-lint run

dist: ## Build a static binary for Linux and a .deb, in dist/
	CGO_ENABLED=0 GOOS=linux GOARCH=$(GOARCH) go build -ldflags '-s -w -X main.version=$(VERSION)' -o dist/poolmeter ./cmd/poolmeter
	for shell in bash zsh fish; do CGO_ENABLED=0 GOARCH= go run ./cmd/poolmeter completion $$shell > dist/completion.$$shell || exit; done
	GOARCH= GOBIN=$(CURDIR)/bin go install $(NFPM)
	VERSION=$(VERSION) GOARCH=$(GOARCH) bin/nfpm package --config deploy/nfpm.yaml --packager deb --target dist/

clean:
	rm -rf bin dist
