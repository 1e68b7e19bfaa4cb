# SPDX-License-Identifier: GPL-2.0
#
# Unit and command-line tests. Every suite leaves a TAP file in $(RESULTS) for `make test` to add up.

RESULTS := $(BUILD)/results
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

UNIT_SOURCES := $(sort $(filter-out tests/unit/fixtures/%,$(wildcard tests/unit/*.c tests/unit/*/*.c)))
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/asan/%.o,$(UNIT_SOURCES) $(CORE_SOURCES))
TEST_CPPFLAGS := -I. -pthread -DBUILD_DIR='"$(BUILD)"'

TOOL_SOURCES := $(wildcard tests/tools/*.c)
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/obj/%.o)
TOOLS := $(TOOL_SOURCES:tests/tools/%.c=$(BUILD)/tools/%)

include $(wildcard tests/unit/*.mk) tests/runtimes/runtimes.mk

.PHONY: unit cli tools
.SECONDARY: $(TOOL_OBJECTS)

$(BUILD)/asan/%.o: private WERROR := 1
$(BUILD)/asan/%.o: %.c $(BUILD)/compile.flags | $(GENERATED)
	$(call show,CC-SAN,$<)
	$(Q)$(CC) $(ALL_CFLAGS) $(TEST_CPPFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

$(BUILD)/unit.flags: FORCE
	$(call remember,$(LDFLAGS) $(UNIT_OBJECTS) $(ALL_LIBS))

$(BUILD)/unit-tests: $(UNIT_OBJECTS) $(BUILD)/unit.flags
	$(call show,LD)
	$(Q)$(CC) $(SANITIZE) -pthread $(LDFLAGS) -o $@ $(UNIT_OBJECTS) $(ALL_LIBS) -lcriterion

# GLib's slice allocator would hide its objects from ASan. A leak is found as the test's process
# exits, when Criterion looks only for a crash: hence abort_on_error.
unit: $(BUILD)/unit-tests $(UNIT_FIXTURES) ## unit tests under ASan and UBSan; FILTER='suite/*'
	@mkdir -p $(RESULTS)
	$(Q)G_SLICE=always-malloc G_DEBUG=fatal-criticals ASAN_OPTIONS=abort_on_error=1 \
		UBSAN_OPTIONS=print_stacktrace=1 $< --jobs $(JOBS) --tap=$(RESULTS)/unit.tap \
		$(if $(FILTER),--filter '$(FILTER)')

$(BUILD)/tools/%: $(BUILD)/obj/tests/tools/%.o $(CORE_SOURCES:%.c=$(BUILD)/obj/%.o)
	$(call show,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

tools: $(TOOLS)

cli: user tools $(UNIT_FIXTURES) ## command-line tests; CASES='name ...'
	@tests/cli/run.sh $(CASES)

-include $(UNIT_OBJECTS:.o=.d) $(TOOL_OBJECTS:.o=.d)

.PHONY: deps deps-build test test-fresh test-distributions test-runtimes

test-runtimes: deps ## the runtimes' readers on further versions of Go, Python, Java and Node.js
	@$(MAKE) $(PARALLEL) user tools
	@status=0; for script in tests/runtimes/*/versions.sh; do \
		echo "== $$script"; $$script || status=1; \
	done; exit $$status

deps-build: ## install the Debian packages that `make` needs, and no more
	@scripts/deps.sh build

deps: ## install the Debian packages that building and testing need
	@scripts/deps.sh build static cross guest test lint browser
	@scripts/sysroot.sh arm64 static >/dev/null

test: deps ## everything: lint, unit, command-line, browser and guest tests
	@scripts/test.sh

test-fresh: ## `make demo` and `make test` in a new Debian root; SUITE=trixie, ACCOUNT=user
	@scripts/deps.sh fresh
	@scripts/test-fresh.sh $(or $(SUITE),bookworm) $(or $(ACCOUNT),root) \
		$(patsubst %,'make %',$(or $(TARGETS),demo test))

test-distributions: ## `make deps-build && make` in new Debian roots; BUILDS='trixie:gcc sid:clang'
	@scripts/deps.sh fresh
	@status=0; for build in $(or $(BUILDS),bullseye:gcc trixie:gcc sid:gcc sid:clang); do \
		scripts/test-fresh.sh $${build%:*} root "tests/install/first-build.sh $${build#*:}" || \
			{ echo "not ok - $$build"; status=1; }; \
	done; exit $$status
