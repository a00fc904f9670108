# The root Makefile's targets for the page and the npm package. All need Node.js 20 or later.
IN_WASM = $(MAKE) -C wasm GO='$(GO)'

.PHONY: serve test-page lint-page bench-page dist-page clean-page

serve:
	$(IN_WASM) serve

test-page lint-page bench-page clean-page:
	$(IN_WASM) $(@:-page=)

dist-page:
	$(IN_WASM) pack OUT='$(CURDIR)/dist'

dist: dist-page
clean: clean-page
