# SPDX-License-Identifier: GPL-2.0

all: $(OUT)/watching.sh $(OUT)/serving.sh

$(OUT)/%.sh: tests/guest/programs/%.sh
	install $< $@
