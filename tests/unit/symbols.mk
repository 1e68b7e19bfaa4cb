# SPDX-License-Identifier: GPL-2.0
#
# One small program, built in each of the ways that programs reach a machine.

FIXTURES := $(BUILD)/fixtures
SLEEPER := tests/unit/fixtures/sleeper.c
FIXTURE_CFLAGS := -O2 -g -fomit-frame-pointer -Wl,--build-id

SLEEPER_FLAGS_pie := -fpie -pie
SLEEPER_FLAGS_fixed := -fno-pie -no-pie -fno-omit-frame-pointer
SLEEPER_FLAGS_static := -static
SLEEPER_FLAGS_rebuilt := -fpie -pie -DNAP=nop
SLEEPER_FLAGS_noid := -Wl,--build-id=none
SLEEPER_FLAGS_noid-rebuilt := -Wl,--build-id=none -DNAP=nop
SLEEPER_FLAGS_ibt := -fcf-protection -Wl,-z,ibtplt
SLEEPERS := $(addprefix $(FIXTURES)/,pie fixed static rebuilt noid noid-rebuilt ibt)

UNIT_FIXTURES += $(SLEEPERS) $(addprefix $(FIXTURES)/,pie.debug pie.stripped pie.mini \
	pie.no-aranges noid.debug noid.stripped arm64.so vmlinux driver.ko go go.stripped go-arm64 go-arm64.stripped)

$(SLEEPERS): $(FIXTURES)/%: $(SLEEPER)
	$(call show,FIXTURE)
	$(Q)$(CC) $(FIXTURE_CFLAGS) $(SLEEPER_FLAGS_$*) -o $@ $<

$(FIXTURES)/%.debug: $(FIXTURES)/%
	$(Q)objcopy --only-keep-debug $< $@

$(FIXTURES)/%.stripped: $(FIXTURES)/% $(FIXTURES)/%.debug
	$(Q)objcopy --strip-all --add-gnu-debuglink=$<.debug $< $@

$(FIXTURES)/%.no-aranges: $(FIXTURES)/%
	$(Q)objcopy --remove-section .debug_aranges $< $@

$(FIXTURES)/%.mini: $(FIXTURES)/% $(FIXTURES)/%.debug
	$(Q)objcopy --strip-debug $<.debug $@.symbols && xz -f $@.symbols && \
		objcopy --strip-all --add-section .gnu_debugdata=$@.symbols.xz $< $@

$(FIXTURES)/arm64.so: tests/unit/fixtures/frames-arm64.S
	$(call show,FIXTURE)
	$(Q)aarch64-linux-gnu-gcc -shared -nostdlib -Wl,--build-id -o $@ $<

$(FIXTURES)/vmlinux: tests/unit/fixtures/kernel.c
	$(call show,FIXTURE)
	$(Q)$(CC) $(FIXTURE_CFLAGS) -static -nostdlib -Wl,-e,first_timer_fn -o $@ $<

$(FIXTURES)/driver.ko: tests/unit/fixtures/kernel.c
	$(call show,FIXTURE)
	$(Q)$(CC) $(FIXTURE_CFLAGS) -r -nostdlib -o $@ $<

UNIT_FIXTURES += $(addprefix $(FIXTURES)/,app.apk driver.ko.xz driver.ko.gz driver.ko.zst)

$(FIXTURES)/app.apk: tests/unit/fixtures/apk.py $(addprefix $(FIXTURES)/,pie.stripped noid arm64.so)
	$(Q)python3 $< $@ $(filter-out $<,$^)

$(FIXTURES)/%.xz: $(FIXTURES)/%
	$(Q)xz --check=crc32 <$< >$@

$(FIXTURES)/%.gz: $(FIXTURES)/%
	$(Q)gzip <$< >$@

$(FIXTURES)/%.zst: $(FIXTURES)/%
	$(Q)zstd <$< >$@

GO_SERVICE := $(shell find tests/runtimes/go -name "*.go")

$(FIXTURES)/go $(FIXTURES)/go-arm64: $(GO_SERVICE)
	$(call show,FIXTURE)
	$(Q)cp "$$(BUILD=$(BUILD) tests/runtimes/go/build.sh $(patsubst go%,debug%,$(@F)))" $@

# Without a debug link, so that nothing leads to the files above.
$(FIXTURES)/go.stripped: $(FIXTURES)/go
	$(Q)objcopy --strip-all $< $@

$(FIXTURES)/go-arm64.stripped: $(FIXTURES)/go-arm64
	$(Q)aarch64-linux-gnu-objcopy --strip-all $< $@
