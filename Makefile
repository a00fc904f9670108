GO ?= go
GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.13.2
BENCH ?= .
FUZZTIME ?= 20s
HEAT_PYTHON ?= /usr/bin/python3
KUBERNETES_BIN ?= $(HOME)/kubernetes/bin
CADICAL ?= cadical
DOCKER ?= docker
DOCKER_COMPOSE ?= $(DOCKER) compose

.PHONY: build test test-race test-cadical test-compose test-heat test-kubernetes test-limits lint bench bench-full bench-shapes bench-parts bench-ratios fuzz dist dist-programs clean

build:
	$(GO) build -buildvcs=auto -o berth ./cmd/berth

test:
	$(GO) test ./...

# The race detector is ten times slower, so it gets the tests in which work runs side by side.
test-race:
	$(GO) test -race . ./cmd/berth ./internal/load ./internal/yamlnode ./wasm/internal/...
	$(GO) test -race -run 'Subsolver|Drill|Example' ./solver

# Another SAT solver decides the clauses of the seeded small problems, and its models are decoded and checked.
test-cadical:
	CADICAL='$(CADICAL)' $(GO) test -count 1 -run CaDiCaL ./solver

# Docker's clients read the Compose samples and the stacks that berth writes. Needs no daemon.
test-compose:
	DOCKER='$(DOCKER)' DOCKER_COMPOSE='$(DOCKER_COMPOSE)' $(GO) test -count 1 -run TestDocker ./internal/platform/compose

# Heat's own engine creates and updates the templates that berth writes. Needs python3-heat.
test-heat:
	HEAT_PYTHON='$(HEAT_PYTHON)' $(GO) test -count 1 -run HeatsEngine ./internal/platform/heat

# A real control plane on loopback schedules what berth plans and writes. KUBERNETES_BIN is the folder with etcd and Kubernetes' servers.
test-kubernetes:
	KUBERNETES_BIN='$(abspath $(KUBERNETES_BIN))' $(GO) test -count 1 -timeout 20m -run RealControlPlane ./internal/platform/kubernetes

# The largest inputs are planned within 1 GiB, and larger ones refused. Needs Linux.
test-limits:
	$(GO) test -count 1 -run TestLimits ./cmd/berth -limits

# The library must build for the browser, and the command for every system that dist packs.
lint:
	$(GO) vet ./...
	GOOS=js GOARCH=wasm $(GO) build . ./model ./solver
	GOOS=windows $(GO) build -o /dev/null ./cmd/berth
	GOOS=darwin $(GO) build -o /dev/null ./cmd/berth
	$(GOLANGCI_LINT) run

# These take in CP-SAT if ORTOOLS_PYTHON names a Python that has it.
bench:
	$(GO) run ./bench/cmd run --kind planted,torn,packing --size 20,100,1000 --timeout 3s

bench-full:
	$(GO) run ./bench/cmd run --fill 0.7,0.95 --size 10,30,100,1000,10000 --timeout 10s --time-plot docs/time-by-size.svg
	$(GO) run ./bench/cmd run --kind torn,packing --size 30,300 --timeout 8s --cost-plot docs/cost-by-time.svg
	$(GO) run ./bench/cmd run --kind interlocked,mixed --size 30 --timeout 8s

SHAPES = consolidate,budget,pools,rebalance,teams,rack-stacks,tenants,services,scarce,wildcards,conflict-stranded

bench-shapes:
	$(GO) run ./bench/cmd run --kind $(SHAPES),colouring,triples --size 40 --timeout 4s --contenders berth,cp-sat
	$(GO) run ./bench/cmd run --kind $(SHAPES) --size 3000 --timeout 8s --contenders berth

bench-parts:
	$(GO) run ./bench/cmd parts

bench-ratios:
	$(GO) test -run '^$$' -bench '$(BENCH)' -timeout 0 ./bench

fuzz:
	GO='$(GO)' scripts/fuzz $(FUZZTIME)

# Whatever else is packed into dist/ is a prerequisite of dist, and so gets a checksum.
dist: dist-programs
	cd dist && rm -f SHA256SUMS && shasum -a 256 berth* > SHA256SUMS

dist-programs:
	GO='$(GO)' scripts/dist

clean:
	rm -rf berth dist

# The page's targets, such as serve.
-include wasm/page.mk
