# SPDX-License-Identifier: GPL-2.0

GENERATED += $(BUILD)/gen/page_template.h
PAGE_SOURCES := $(wildcard $(addprefix user/report/html/web/,page.html *.js */*.js */*.css))

$(BUILD)/gen/page_template.h: scripts/embed-page.sh $(PAGE_SOURCES)
	$(call show,GEN)
	$(Q)scripts/embed-page.sh user/report/html/web >$@
