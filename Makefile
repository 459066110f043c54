GET := go run ./test/sandbox/programs/get

# These packages are tested under the race detector, and only so.
CONCURRENT := /internal/(live|apply|render|server|controller|source|health/lua|policy|notify|fence|guard|credential|auth|link|fleet|service|rpc/client)(/|$$)
# The race detector needs a C compiler, except on macOS.
RACE = $(if $(filter 1 darwin,$(shell go env CGO_ENABLED GOOS)),-race)
# Moor loads no Go plugin. Without the tag, the linker keeps all that one might call: a quarter of the program.
TAGS := -tags kustomize_disable_go_plugin_support
# Each folder with a tsconfig.json, except web, which is always checked, and the one that moor init copies.
TYPESCRIPT := examples/typescript internal/render/typescript/sdk

.PHONY: help build demo demo-check test test-packages test-race test-e2e bench lint lint-go lint-typescript generate programs
.PHONY: image image-fips archives scan web web-dev world test-ui test-soak soak soak-proof test-limits fuzz
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]/ && NF == 2 { printf "make %-16s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/moor
	go build $(TAGS) -o bin/moor ./cmd/moor

image: ## Build the OCI image into bin/release; IMAGE=REGISTRY/PATH pushes it, KEY=FILE signs it, VERSION=v1.2.3 stamps it
image-fips: ## Build the FIPS 140 variant of the image
image image-fips:
	@go run ./release image -version='$(VERSION)' -key='$(KEY)' -push='$(IMAGE)' -arch='$(ARCH)' -debs='$(DEBS)' $(if $(filter image-fips,$@),-fips)

archives: ## Build the archives for Linux, macOS and Windows into bin/release; PLATFORMS=linux/amd64 picks some
	@go run ./release archives -version='$(VERSION)' -key='$(KEY)' -platforms='$(PLATFORMS)'

scan: $(if $(PROGRAM),,build) ## Look for known vulnerabilities in bin/moor, or in PROGRAM; VULNDB names a copy of the database
	@scanner=$$($(GET) govulncheck) && go run ./release scan -govulncheck="$$scanner" -program='$(or $(PROGRAM),bin/moor)' -db='$(VULNDB)'

demo: ## Run Moor on a local cluster with example apps, until Ctrl-C
demo-check: ## Run the demo, try what it suggests, check the outcome and exit
demo demo-check:
	@echo "Building the demo ..."
	@go build -o bin/demo ./test/demo
	@exec bin/demo $(if $(filter demo-check,$@),-check)

world: programs build ## Keep the world of the browser tests running, until Ctrl-C or for four hours
	@go build -o bin/world ./test/stage/serve
	@MOOR="$(CURDIR)/bin/moor" exec bin/world

test: test-packages test-race test-e2e test-soak test-ui ## Run all tests, after getting what they need

# These leave vet to lint-go.
test-packages: programs ## Test the packages that need no race detector
	go test $(TAGS) -vet=off -timeout=20m $$(go list ./... | grep -Ev '$(CONCURRENT)|/test/(e2e|soak|ui)$$')

test-race: programs ## Test the concurrent packages, under the race detector
	@test -n "$(RACE)" || { echo "No C compiler, or cgo is off: testing without the race detector."; \
		test -z "$$CI" || { echo "That is not enough when CI is set."; exit 1; }; }
	go test $(TAGS) -vet=off -timeout=20m $(RACE) $$(go list ./... | grep -E '$(CONCURRENT)')

test-e2e: programs build ## Test bin/moor from end to end; RUN=TestSource picks tests, PROFILE=namespaced the chart's profile
	MOOR="$(CURDIR)/bin/moor" go test -vet=off -count=1 -timeout=40m -run='$(RUN)' ./test/e2e -profile='$(PROFILE)'

test-soak: programs build ## Soak bin/moor briefly, with 12 apps and a fault of each quick kind
	MOOR="$(CURDIR)/bin/moor" go test -count=1 -timeout=20m ./test/soak

soak: programs build ## Soak bin/moor with 200 apps and 500 faults; SEED=2 picks others, FLAGS='-apps 50' sizes it
	MOOR="$(CURDIR)/bin/moor" go test -count=1 -timeout=0 -v -run='^TestSoak$$' ./test/soak \
		-seed=$(or $(SEED),1) -apps=200 -faults=500 -rounds=8 -within=1m -limit=30m $(FLAGS)

soak-proof: programs ## Break Moor on purpose for each check of the soak, and see that check fail; RUN=hook picks breaks
	go test -count=1 -timeout=0 -v -run='TestEachCheckCanFail/$(RUN)' ./test/soak -proof

test-ui: programs build ## Test the web UI of bin/moor in Chromium, and its units; RUN='signin prefix' picks files
	MOOR="$(CURDIR)/bin/moor" go test -count=1 -timeout=40m -v ./test/ui -specs='$(RUN)'

test-limits: programs build ## Try each limit at its full size, just below and far above; it takes minutes and 4 GiB
	MOOR="$(CURDIR)/bin/moor" go test -count=1 -timeout=40m -v -run='TestLimits/($(RUN))' ./test/e2e -parallel=1 -limits -patience=4m

fuzz: ## Run each fuzz target for FUZZTIME, 20s by default; RUN=Token picks some
	@grep -rE --include='*_test.go' '^func Fuzz[A-Za-z]*$(RUN)' internal | sed -E 's|/[^/]*:func (Fuzz[A-Za-z]*).*| \1|' | sort | while read -r package target; do \
		go test "./$$package" -run='^$$' -fuzz="^$$target$$" -fuzztime='$(or $(FUZZTIME),20s)' -fuzzminimizetime=50x -parallel=1 || exit 1; done

bench: programs build ## Measure bin/moor, and Argo CD if ARGOCD is set; BENCH=List picks another, FLAGS='-apps 1000' sizes it
	MOOR="$(CURDIR)/bin/moor" go test ./test/benchmark -v -timeout=0 -run='^$$' -benchtime=1x -bench='$(or $(BENCH),Sync)' $(FLAGS)

lint: lint-go lint-typescript ## Check all source code

lint-go: ## Run gofmt, go vet and golangci-lint
	@files=$$(gofmt -l .) && test -z "$$files" || { echo "gofmt would change:" $$files; exit 1; }
	go vet ./...
	linter=$$($(GET) golangci-lint) && "$$linter" run --allow-parallel-runners ./...

lint-typescript: ## Run tsc, ESLint and Prettier
	go run ./test/tsc/lint $(TYPESCRIPT)

generate: ## Write the generated code, the CRDs, the examples' types and the web UI
	go generate ./...
	@$(MAKE) --no-print-directory web

web: ## Build the web UI into web/dist, with types from the OpenAPI document
	go run ./test/tsc/web build

web-dev: ## Serve the web UI as you edit it, until Ctrl-C; MOOR_URL=https://127.0.0.1:8080 names a running Moor
	@go build -o bin/web ./test/tsc/web
	@exec bin/web dev

programs: ## Get the sandbox's programs into the user's cache folder
	@$(GET) kubernetes etcd kwok helm pulumi pulumi-yaml pulumi-files >/dev/null
