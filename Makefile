# SPDX-License-Identifier: GPL-2.0
#
# `make help` lists the targets; docs/internals/testing.md says how to extend the build.

BUILD ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build
JOBS ?= $(shell nproc)
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
export BUILD JOBS

# A sub-make that uses every CPU, unless the caller chose a number of jobs.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

# V=1 shows whole commands.
Q = $(if $(V),,@)
show = @mkdir -p $(@D); $(if $(V),,printf '  %-8s%s\n' $1 $(or $2,$@))

# Rewrites the target only when the text differs, so that changed flags or lists rebuild.
remember = @mkdir -p $(@D); text='$(subst ','\'',$1)'; \
	[ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@

PKGS := glib-2.0 json-c liburing zlib libxxhash libdw libelf
LIBS := -ldeflate -liberty -lm -lpthread
STATIC_LIBS :=
OPTIONAL :=
GENERATED := $(BUILD)/gen/syscall_names.h
LINT_TARGETS :=
UNIT_FIXTURES :=

include $(sort $(shell find user -name "*.mk"))
# These two decide what is compiled, so they come before the other makefiles of scripts/.
EARLY_MAKEFILES := scripts/static.mk scripts/libraries.mk
include $(EARLY_MAKEFILES)

SOURCES := $(filter-out $(LEFT_OUT),$(sort $(shell find user -name "*.c")))
ifdef STATIC
SOURCES += scripts/static-libc.c
endif
CORE_SOURCES := $(filter-out user/cli/%,$(SOURCES))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)

# Asked once, and only by a recipe: `make deps` runs where pkg-config is still missing.
PKG_CFLAGS = $(eval PKG_CFLAGS := \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $(PKGS))))$(PKG_CFLAGS)
PKG_LIBS = $(eval PKG_LIBS := $(shell $(PKG_CONFIG) --libs $(PKGS)))$(PKG_LIBS)

# WERROR=1 is for the tests: a newer compiler's or library's warning must not stop a user's build.
WARNINGS = -Wall -Wextra $(if $(WERROR),-Werror) -Wno-unused-parameter -Wno-missing-field-initializers
ALL_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -Iinclude -Iuser -I$(BUILD)/gen $(PKG_CFLAGS) \
	$(STAND_INS) $(CPPFLAGS)
ALL_CFLAGS = $(ALL_CPPFLAGS) $(WARNINGS) $(CFLAGS)
ALL_LIBS = $(PKG_LIBS) $(LIBS)

.PHONY: all user module clean help FORCE

all: ## the reader and, given kernel headers (KDIR=), the module
	@$(MAKE) $(PARALLEL) user
	@if [ -d '$(KDIR)' ]; then $(MAKE) $(PARALLEL) module; else \
		echo 'Built $(BUILD)/pwrread, but not the module: no kernel headers in $(KDIR).'; \
		echo 'Install them (Debian: apt install linux-headers-$$(uname -r)), pass KDIR=DIR,'; \
		echo 'or try the module in a virtual machine with `make demo`.'; \
	fi

user: $(BUILD)/pwrread ## the reader, build/pwrread

module: ## kmod/pwrtrace.ko, for the running kernel or KDIR=
	$(MAKE) -C $(KDIR) M=$(CURDIR)/kmod modules

# Objects, never an archive: nothing names a view or a command but its linker section.
$(BUILD)/pwrread: $(OBJECTS) $(BUILD)/link.flags
	$(call show,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(ALL_LIBS)
	@$(SAY_ABSENT)

$(BUILD)/obj/%.o: %.c $(BUILD)/compile.flags | $(GENERATED)
	$(call show,CC,$<)
	$(Q)$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<
	@$(if $(WERROR),rm -f,touch) $@.unchecked

# An object that passed -Werror serves every build, and one that did not is compiled again for it.
ifneq ($(WERROR),)
$(basename $(shell find $(BUILD)/obj -name '*.o.unchecked' 2>/dev/null)): FORCE
endif

$(BUILD)/compile.flags: FORCE
	@$(REQUIRE_LIBRARIES)
	$(call remember,$(CC) $(filter-out -Werror,$(ALL_CFLAGS)))

$(BUILD)/link.flags: FORCE
	$(call remember,$(LDFLAGS) $(OBJECTS) $(ALL_LIBS))

$(BUILD)/gen/syscall_names.h: scripts/syscall-names.sh | $(BUILD)/compile.flags
	$(call show,GEN)
	$(Q)scripts/syscall-names.sh $(CC) >$@

clean: ## remove what was built; the cache of guest kernels stays
	rm -rf $(BUILD)
	find kmod \( -name '*.o' -o -name '*.ko' -o -name '*.mod' -o -name '*.mod.c' -o \
		-name '.*.cmd' -o -name Module.symvers -o -name modules.order -o \
		-name probed.h \) -delete

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile scripts/*.mk | expand -t 18

include $(filter-out $(EARLY_MAKEFILES),$(wildcard scripts/*.mk))
-include $(OBJECTS:.o=.d)
