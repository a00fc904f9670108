# The page and the npm package. Needs Go and Node 20 or later; test, bench and screenshot also need Chromium, and test Firefox.
export GO ?= go
OUT ?= $(CURDIR)/dist
PORT ?= 8080

BIN := node_modules/.bin
INSTALLED := node_modules/.package-lock.json
NODE := node --import tsx
LISTS := src/api/lists.ts

.PHONY: build serve test bench lint pack screenshot clean dist/berth.wasm dist/berth $(LISTS)

build: $(INSTALLED) $(LISTS) dist/berth.wasm dist/berth
	rm -rf dist/page dist/npm
	$(NODE) build/main.ts
	$(BIN)/tsc --project npm

serve: build
	$(NODE) build/serve.ts $(PORT)

test: build
	$(NODE) --test --test-concurrency=1 --test-reporter=spec test/*.test.js

bench: build
	taskset --cpu-list 0 $(NODE) test/speed.bench.js
	$(NODE) test/typing.bench.js

lint: $(INSTALLED) $(LISTS)
	$(BIN)/tsc
	$(BIN)/eslint
	$(BIN)/prettier --check --log-level=warn .
	GOOS=js GOARCH=wasm $(GO) vet .

pack: build
	mkdir -p '$(OUT)'
	rm -f '$(OUT)'/berth-planner-*.tgz
	tar -czf '$(OUT)/berth-page.tar.gz' -C dist page
	npm pack --silent --pack-destination '$(OUT)' ./dist/npm

screenshot: build
	$(NODE) test/screenshot.js ../docs/page.png

clean:
	rm -rf dist node_modules $(LISTS)

$(LISTS):
	$(GO) run ./internal/lists > $@

dist/berth.wasm: $(INSTALLED)
	$(NODE) build/compile.ts $@

# It names the version, and the tests compare the module with it.
dist/berth:
	$(GO) build -buildvcs=auto -o $@ ../cmd/berth

$(INSTALLED): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
