# SPDX-License-Identifier: GPL-2.0
#
# The slow checks leave a stamp for each file, so they run in parallel and only on what changed.

LINT := $(BUILD)/lint
TREE := $(shell find $(wildcard .ci include kmod scripts tests user) -type f)
C_FILES := $(filter-out %.mod.c,$(filter %.c %.h,$(TREE)))
# What Kbuild generates in kmod/ is not ours to check.
C_FILES := $(filter-out $(addprefix %/,$(notdir $(filter %.h,$(file <.gitignore)))),$(C_FILES))
KERNEL_C_FILES := $(filter kmod/% tests/guest/modules/% tests/safety/modules/% tests/bench/modules/%,\
	$(C_FILES))
USER_C_FILES := $(filter-out $(KERNEL_C_FILES),$(C_FILES))
SHELL_FILES := $(filter %.sh .ci/run tests/guest/init,$(TREE))

# Rules that only make sense with the kernel's own library and types.
KERNEL_ONLY_RULES := CAMELCASE,NEW_TYPEDEFS,PREFER_DEFINED_ATTRIBUTE_MACRO,VOLATILE,STRLCPY,ARRAY_SIZE
KERNEL_ONLY_RULES := $(KERNEL_ONLY_RULES),PREFER_FALLTHROUGH,SSCANF_TO_KSTRTO,NAKED_SSCANF
KERNEL_ONLY_RULES := $(KERNEL_ONLY_RULES),USE_NEGATIVE_ERRNO,CONST_STRUCT,SPLIT_STRING
# checkpatch does not take `g_autoptr(Type) name` or `gsize name` for a declaration.
KERNEL_ONLY_RULES := $(KERNEL_ONLY_RULES),LINE_SPACING

LINT_TARGETS += lint-format lint-includes lint-licence lint-shell lint-sparse lint-checkpatch lint-tidy
LINT_TARGETS += lint-warnings

.PHONY: format lint $(filter lint-%,$(LINT_TARGETS))

format: ## reformat all C code, or FILES='...'
	$(Q)scripts/linter.sh clang-format -i $(or $(FILES),$(C_FILES))

lint: ## formatting, static analysis and layering
	@$(MAKE) $(PARALLEL) --keep-going --output-sync $(LINT_TARGETS)

lint-format:
	$(Q)scripts/linter.sh clang-format --dry-run -Werror $(C_FILES) || \
		{ echo 'Run `make format`.' >&2; exit 1; }

lint-warnings:
	+$(Q)$(MAKE) WERROR=1 user

lint-includes:
	$(Q)scripts/check-includes.sh

lint-licence:
	$(Q)! grep -L 'SPDX-License-Identifier: GPL-2.0' $(C_FILES) $(SHELL_FILES) | \
		sed 's/$$/: no SPDX line/' | grep .

lint-shell: $(SHELL_FILES:%=$(LINT)/%.shellcheck)

$(LINT)/%.shellcheck: % $(filter %lib.sh %/assert.sh,$(SHELL_FILES))
	@mkdir -p $(@D)
	$(Q)scripts/linter.sh shellcheck --external-sources --format=gcc \
		$(if $(filter tests/cli/%,$<),--shell=bash) $<
	@touch $@

# Debian 12's sparse cannot parse the headers of later kernels.
lint-sparse:
	$(Q)scripts/build-module.sh x86-6.1 kmod C=2 CF=-Wsparse-error >/dev/null

lint-checkpatch: $(C_FILES:%=$(LINT)/%.checkpatch)

$(LINT)/%.checkpatch: % .checkpatch.conf
	@mkdir -p $(@D)
	$(Q)scripts/checkpatch.sh $(if $(filter $<,$(USER_C_FILES)),--ignore $(KERNEL_ONLY_RULES)) $<
	@touch $@

TIDY_STAMPS := $(patsubst %,$(LINT)/%.tidy,$(filter %.c,$(USER_C_FILES)))

# The analyser's budget is a tenth of its default. It skips tests: their assertions are macros that
# multiply its paths.
TIDY_FLAGS = $(ALL_CPPFLAGS) $(TEST_CPPFLAGS) -Xclang -analyzer-config -Xclang max-nodes=22500

lint-tidy: $(TIDY_STAMPS)

$(LINT)/%.tidy: % .clang-tidy | $(GENERATED)
	@mkdir -p $(@D)
	@$(CC) $(ALL_CPPFLAGS) $(TEST_CPPFLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(Q)scripts/linter.sh clang-tidy --quiet \
		$(if $(filter tests/%,$<),--checks='-clang-analyzer-*') $< -- \
		$(TIDY_FLAGS) -fno-caret-diagnostics
	@touch $@

-include $(TIDY_STAMPS:%=%.d)
