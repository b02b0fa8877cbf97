TARGET := $(or $(CARGO_TARGET_DIR),target)
UI_PACKAGES := ui/node_modules/.package-lock.json
E2E_PACKAGES := tests/node_modules/.package-lock.json

NEWER_NODE := tests/node_modules/.node/bin/node
# `watchbill` needs no library as it runs, so a hook starts sooner, and the one file runs on any Linux.
STATIC := --locked --bin watchbill -- -C target-feature=+crt-static

.PHONY: run build package try-package test quick lint bench bench-hooks bench-window drill fuzz screenshots bindings ui debug-build build-tools test-tools

## Install what is missing, build, and open the window.
run: build
	$(TARGET)/release/watchbill-desktop

## Both programs. The build script makes the window's files, which a release embeds.
build: build-tools
	cargo build --release --locked --bin watchbill-desktop
	cargo rustc --release $(STATIC)

## A .deb and an .rpm, in target/release/bundle/.
package: build packaging/node_modules/.package-lock.json
	scripts/package $(TARGET)/release

## Unpacks the .deb outside the checkout, and takes its programs through the main job and an upgrade.
try-package: test-tools $(E2E_PACKAGES) package
	scripts/try-package $(TARGET)/release/bundle/deb/*.deb

## Every test: Rust, the window's components, then the real window with the real agent CLIs.
test: debug-build
	cargo test --workspace --locked
	npm --prefix ui test
	cargo rustc $(STATIC)
	npm --prefix tests test

## The tests that need no window, less the slow modules of tests/cli.
SLOW := audits:: away:: completion:: demo:: faults:: history:: hosts:: leases:: points:: rotation:: storage:: undo:: voices:: \
	worktrees:: guards::without_database:: manual::examples:: handoffs::workers:: ledger:: \
	tasks::bad_input:: tasks::chaos:: tasks::editing:: tasks::writing::
quick: test-tools $(UI_PACKAGES) $(E2E_PACKAGES)
	cargo test --workspace --locked -- $(addprefix --skip ,$(SLOW))
	npm --prefix ui test

lint: ui $(E2E_PACKAGES)
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	ui/node_modules/.bin/biome ci --error-on-warnings ui tests src-tauri/harness
	npm --prefix ui run typecheck
	npm --prefix tests run typecheck

## Every benchmark, or those with ONLY's word in their name. Fails when one misses its target.
bench:
	@$(MAKE) --no-print-directory --keep-going bench-hooks bench-window

bench-hooks: build
	npm install --prefix $(TARGET)/tmp/peer --ignore-scripts --silent cc-safety-net@2.4.5
	install -D $(TARGET)/release/watchbill $(TARGET)/tmp/static/watchbill
	CLI_PROGRAM=$(abspath $(TARGET))/tmp/static/watchbill cargo bench --locked --bench bench -- $(ONLY)

bench-window: $(E2E_PACKAGES) $(NEWER_NODE)
	@scripts/require-tools bench
	cargo build --release --locked --bin watchbill-desktop --example empty-window
	cargo rustc --release $(STATIC)
	E2E_PROGRAMS=$(TARGET)/release npm --prefix tests run bench -- --testNamePattern '$(ONLY)'

## Kills a release build's processes at random moments, and checks what is left. `make test` runs it with 200 kills.
drill:
	@scripts/require-tools test
	cargo build --release --locked --no-default-features --bin watchbill
	CLI_PROGRAM=$(abspath $(TARGET))/release/watchbill DRILL_KILLS=$(or $(KILLS),10000) DRILL_SEED=$(or $(SEED),1) \
		cargo test --locked --no-default-features --test cli faults::drill -- --nocapture

## Fuzzes the command gate, starting from its tests' commands. Needs cargo-fuzz and the nightly compiler.
FUZZ := .fuzz
fuzz:
	mkdir -p $(FUZZ)/corpus/shell
	sed -E 's/^(allow|ask|deny) //' src-tauri/estate/tests/gate/*.txt | split -l 1 -a 4 - $(FUZZ)/corpus/shell/seed-
	cargo +nightly fuzz run --sanitizer none --codegen-units 16 --fuzz-dir $(FUZZ) shell -- -max_total_time=$(or $(FOR),600) -timeout=20

## The pictures in docs/images/, and every screen in every state into tests/artifacts/screens/.
screenshots: debug-build
	@scripts/require-tools screenshots
	npm --prefix tests run screenshots

## Writes the bindings, the window's permissions, the policy's schema and the capability table again, from the Rust source.
bindings: build-tools
	UPDATE_BINDINGS=1 cargo test --workspace --locked -- bindings schema_is_current capability_table

debug-build: test-tools ui $(E2E_PACKAGES) $(NEWER_NODE)
	cargo build --locked

ui: $(UI_PACKAGES)
	npm --prefix ui run build

%/node_modules/.package-lock.json: %/package.json %/package-lock.json | build-tools
	@echo "Installing the npm packages of $*/"
	npm --prefix $* ci

$(NEWER_NODE): | $(E2E_PACKAGES)
	scripts/newer-node tests/node_modules/.node

build-tools:
	@scripts/require-tools desktop

test-tools:
	@scripts/require-tools test
