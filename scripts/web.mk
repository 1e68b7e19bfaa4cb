# SPDX-License-Identifier: GPL-2.0
#
# Checks of the explorer page. Only these need Node.js.

WEB_MODULES := $(abspath $(BUILD))/web/node_modules
WEB_TOOLS := $(BUILD)/web/installed
WEB_SCRIPTS := $(wildcard user/report/html/web/*.js user/report/html/web/*/*.js tests/web/*.js)
WEB_RUN := NODE_PATH=$(WEB_MODULES) $(WEB_MODULES)/.bin
PRETTIER := $(WEB_RUN)/prettier --log-level warn --use-tabs --tab-width 4 --print-width 100 \
	$(WEB_SCRIPTS) $(wildcard user/report/html/web/*/*.css) user/report/html/web/tsconfig.json

LINT_TARGETS += lint-web-format lint-eslint lint-types

.PHONY: web web-firefox web-sweep web-tools format-web lint-web-format lint-eslint lint-types

$(WEB_TOOLS): tests/web/package.json tests/web/package-lock.json
	$(call show,NPM,$(@D))
	$(Q)scripts/web-tools.sh $(@D)
	@touch $@

web-tools: $(WEB_TOOLS)

format-web: $(WEB_TOOLS) ## reformat the page's JavaScript and CSS
	$(Q)$(PRETTIER) --write

lint-web-format: $(WEB_TOOLS)
	$(Q)$(PRETTIER) --check || { echo 'Run `make format-web`.' >&2; exit 1; }

lint-eslint: $(WEB_TOOLS)
	$(Q)$(WEB_RUN)/eslint --config tests/web/eslint.config.js --max-warnings 0 $(WEB_SCRIPTS)

lint-types: $(WEB_TOOLS)
	$(Q)$(WEB_RUN)/tsc --project user/report/html/web

web: user tools $(UNIT_FIXTURES) $(WEB_TOOLS) ## tests of the page in Chromium; FILTER=regex
	@scripts/deps.sh browser
	@tests/web/run.sh '$(FILTER)'

web-firefox: user tools $(UNIT_FIXTURES) $(WEB_TOOLS) ## the same in Firefox
	@scripts/deps.sh firefox
	@BROWSER_KIND=firefox tests/web/run.sh '$(FILTER)'

web-sweep: ## compare every grouping in the page with the command line, and not just a sample
	@SWEEP=all $(MAKE) web FILTER='^sweep'
