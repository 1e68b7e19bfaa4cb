# SPDX-License-Identifier: GPL-2.0
#
# Finds the libraries, and leaves out the features of the optional ones that are missing.
# docs/internals/extending.md says how a part of the reader declares one.

has_package = $(shell $(PKG_CONFIG) --exists '$1' 2>/dev/null && echo yes)
has_header = $(shell $(CC) $(CPPFLAGS) -E -include $1 -x c /dev/null >/dev/null 2>&1 && echo yes)
has_any_header = $(strip $(foreach header,$1,$(call has_header,$(header))))
has_library = $(if $($1_PKG),$(call has_package,$($1_PKG)),$(call has_any_header,$($1_HEADER)))

ifneq ($(filter-out $(OPTIONAL),$(WITHOUT)),)
$(error WITHOUT takes these libraries: $(sort $(OPTIONAL)))
endif

NOT_STATIC := $(if $(STATIC),$(foreach name,$(OPTIONAL),$(if $($(name)_HOST_ONLY),$(name))))
FOUND := $(foreach name,$(filter-out $(WITHOUT) $(NOT_STATIC),$(OPTIONAL)),\
	$(if $(call has_library,$(name)),$(name)))
ABSENT := $(filter-out $(FOUND),$(OPTIONAL))

PKGS += $(foreach name,$(FOUND),$(firstword $($(name)_PKG)))
LIBS += $(foreach name,$(FOUND),$($(name)_LIBS))
LEFT_OUT := $(foreach name,$(ABSENT),$($(name)_SOURCES))

STAND_INS := $(if $(call has_package,glib-2.0 < 2.74),-include scripts/old-libraries.h)

how_to_get = install it (Debian: $($1_DEBIAN)) and build again
why_absent = $(if $(filter $1,$(NOT_STATIC)),the static reader has no $1,this pwrread was built \
	without $1; $(call how_to_get,$1))

SAY_ABSENT = $(foreach name,$(filter-out $(NOT_STATIC),$(ABSENT)),\
	echo 'Built without $(name), which is for $($(name)_GIVES); $(call how_to_get,$(name)).';)

GENERATED += $(BUILD)/gen/libraries.h

# WITHOUT_NAME is defined for each library that is absent, as the words that tell the user so.
$(BUILD)/gen/libraries.h: FORCE
	@mkdir -p $(@D)
	@{ echo '/* Made by scripts/libraries.mk. */'; $(foreach name,$(ABSENT),\
		echo "#define WITHOUT_$$(echo $(name) | tr a-z A-Z)" '"$(call why_absent,$(name))"';) \
	} >$@.$$$$; if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

# Only a recipe asks, because `make deps-build` runs where all of these are missing.
LACKING = $(strip $(if $(call has_header,stdio.h),\
	$(if $(shell command -v $(filter-out PKG_CONFIG_% -%,$(PKG_CONFIG))),\
		$(foreach name,$(PKGS),$(if $(call has_package,$(name)),,$(name))),pkg-config) \
	$(if $(call has_header,libdeflate.h),,libdeflate) \
	$(if $(call has_any_header,libiberty/demangle.h demangle.h),,libiberty),\
	a C compiler ($(CC))))

REQUIRE_LIBRARIES = lacking='$(LACKING)'; [ -z "$$lacking" ] || { \
	echo "The reader cannot be built without: $$lacking" >&2; \
	echo 'On Debian, run `make deps-build`. docs/guide/install.md has other systems.' >&2; \
	exit 1; }
