# The race detector needs cgo, and so a C compiler.
RACE := $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

.PHONY: build demo test bench generate lint clean

build: ## Build bin/poolmeter
	go build -o bin/poolmeter ./cmd/poolmeter

demo: build ## Bill generated history, then meter live
	@bin/poolmeter demo

test: ## Run the tests; those that need a missing service skip and say why
	go test $(RACE) -timeout 40m ./...

bench: ## Run the benchmarks
	go test -run '^$$' -bench . -timeout 60m ./...

generate: ## Rewrite the generated docs
	UPDATE=1 go test -run 'IsCurrent$$' ./...

lint: ## Run go vet and golangci-lint
	go vet ./...
	golangci-lint run

clean:
	rm -rf bin dist
