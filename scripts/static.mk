# SPDX-License-Identifier: GPL-2.0
#
# The static reader: the ordinary build, made again with STATIC set and a target's compiler.

.PHONY: static

STATIC_ARCH = $(patsubst aarch64,arm64,$(or $(ARCH),$(shell uname -m)))
STATIC_MAKE = $(MAKE) $(PARALLEL) STATIC=1 BUILD=$(BUILD)/static-$(STATIC_ARCH) user

# Debian 13's libdw.a, from elfutils 0.192, lacks some of its own objects, so Debian 12's stands in.
X86_SYSROOT = ! $(PKG_CONFIG) --exists 'libdw = 0.192' || scripts/sysroot.sh x86_64 static

static: ## build/static-ARCH/pwrread, one file to copy to a target; ARCH=arm64 or x86_64
	+@case $(STATIC_ARCH) in \
	x86_64) sysroot=$$($(X86_SYSROOT)) && \
		$(STATIC_MAKE) CC=x86_64-linux-gnu-gcc SYSROOT="$$sysroot" ;; \
	arm64) sysroot=$$(scripts/sysroot.sh arm64 static) && \
		$(STATIC_MAKE) CC=aarch64-linux-gnu-gcc SYSROOT="$$sysroot" ;; \
	*) echo 'make static: ARCH is arm64 or x86_64, not $(STATIC_ARCH)' >&2; exit 2 ;; \
	esac

ifdef STATIC
WRAPPED := $(shell sed -n 's/^[a-z].*[ *]__wrap_\([a-z_]*\)[^a-z_].*/\1/p' scripts/static-libc.c)

# glibc warns at link time of each call that would load a library on the target.
override LDFLAGS += -static -Wl,--gc-sections,--fatal-warnings $(WRAPPED:%=-Wl,--wrap=%)
override CPPFLAGS += -DSTATIC_READER
PKG_CONFIG := $(PKG_CONFIG) --static
LIBS += $(STATIC_LIBS)

ifneq ($(SYSROOT),)
TRIPLET := $(CC:-gcc=)
# The C library stays the cross compiler's own, so this is no --sysroot.
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET)/pkgconfig $(PKG_CONFIG)
override CPPFLAGS += -isystem $(SYSROOT)/usr/include -isystem $(SYSROOT)/usr/include/$(TRIPLET)
override LDFLAGS += -L$(SYSROOT)/usr/lib/$(TRIPLET)
endif
endif
