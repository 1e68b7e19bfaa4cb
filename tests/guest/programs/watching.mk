# SPDX-License-Identifier: GPL-2.0

$(OUT)/watching.sh: tests/guest/programs/watching.sh
	install $< $@
