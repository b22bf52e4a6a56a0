VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X github.com/pitcrew/pitcrew/services/internal/version.stamp=$(VERSION)
PACKAGES := ./... ./services/e2e/...
TAGS ?=

export CGO_ENABLED := 0

.PHONY: build dist run test test-slow test-cluster test-compose test-tools chaos bench generate lint

build: ## Build bin/pitcrew.
	go build -ldflags '$(LDFLAGS)' -o bin/pitcrew ./services/cmd/pitcrew

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist
DIST_FLAGS ?= -trimpath

dist: ## Build an archive for each of PLATFORMS, with checksums, in dist/.
	VERSION='$(VERSION)' LDFLAGS='$(LDFLAGS)' PLATFORMS='$(PLATFORMS)' DIST='$(DIST)' DIST_FLAGS='$(DIST_FLAGS)' deploy/dist.sh

run: build ## Run everything on this machine. Pass flags in ARGS.
	exec bin/pitcrew up $(ARGS)

# The race detector needs a C compiler on Linux.
RACE := $(if $(shell command -v $$(go env CC)),-race)

test: ## Run the unit and end-to-end tests. Needs no root.
	@$(if $(RACE),,echo 'No C compiler, so no race detector.')
	CGO_ENABLED=$(if $(RACE),1,0) go test $(RACE) -tags '$(TAGS)' -vet=off ./...
	PITCREW_TEST_RACE=$(RACE) go test -tags '$(TAGS)' -vet=off -count=1 -parallel 3 -timeout 25m ./services/e2e/... $(ARGS)

test-slow: ## Run, one at a time, the tests that are long or cannot share the machine.
	go test -tags slow,$(TAGS) -count=1 -p 1 -run 'TestGoInstall|TestDist|TestTwoReplicasRotate|TestGarageOperatorsManifests' ./services/e2e ./services/e2e/upgrade $(ARGS)

test-cluster: ## Run Garage and the chart in Pods, on real kubelets. Needs root; see docs/clusters.md. Pass flags in ARGS.
	go test -tags cluster,$(TAGS) -count=1 -parallel 4 -timeout 20m ./services/e2e/cluster ./services/e2e/chart $(ARGS)
	go test -tags cluster -count=1 -run TwoAPIServers ./services/e2e/upgrade $(ARGS)

test-compose: ## Run compose.yaml on a Docker engine of its own. Needs root; see docs/compose.md.
	go test -tags compose -count=1 -timeout 20m ./services/e2e/compose $(ARGS)

test-tools: ## Try the services with Chromium, grpcurl, curl and Prometheus, which must be on PATH.
	go test -tags browser -count=1 -run '^TestTool' ./services/e2e $(ARGS)

chaos: ## Break things while users work: every fault once, or the seeds in SEEDS, such as 1-20. See docs/reliability.md.
	go test -tags chaos -count=1 -vet=off -v -timeout $(if $(SEEDS),0,15m) ./services/e2e/chaos -seeds '$(SEEDS)' $(ARGS)

BENCH_TAGS = $(if $(filter 0,$(shell id -u)),cluster compose) $(if $(shell command -v chromium),browser)

bench: export PITCREW_FIGURES := $(CURDIR)/bin/figures.md
bench: ## Measure the figures of docs/performance.md, and print their table. Choose some with BENCH.
	@mkdir -p bin && printf '| Figure | Measured | Target | Baseline, from the same run |\n|---|--:|--:|---|\n' >"$$PITCREW_FIGURES"
	go test -tags '$(BENCH_TAGS)' -vet=off -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -p 1 -timeout 60m ./services/e2e/...
	@cat "$$PITCREW_FIGURES"
	@$(if $(filter cluster,$(BENCH_TAGS)),,echo 'Left out, for want of root: managed clusters and compose.')
	@$(if $(filter browser,$(BENCH_TAGS)),,echo 'Left out, for want of chromium: the dashboard.')

generate: bin/tools ## Rewrite every generated file. Needs buf.
	buf format -w
	buf generate
	PATH="$(CURDIR)/bin/tools:$$PATH" go generate ./...
	services/api/generate.sh

lint: ## Needs buf and golangci-lint.
	buf lint
	buf breaking --against proto/released.binpb
	go vet -tags chaos,corpus,cluster,compose,browser,slow $(PACKAGES)
	golangci-lint run $(PACKAGES)

bin/tools: export GOWORK := off
bin/tools: tools/go.mod
	go -C tools build -o ../$@/ google.golang.org/protobuf/cmd/protoc-gen-go connectrpc.com/connect/cmd/protoc-gen-connect-go sigs.k8s.io/controller-tools/cmd/controller-gen
	go -C tools build -o ../$@/protoc-gen-bufbuild-connect-go github.com/bufbuild/connect-go/cmd/protoc-gen-connect-go
	touch $@
