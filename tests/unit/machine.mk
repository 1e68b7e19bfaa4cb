# SPDX-License-Identifier: GPL-2.0
#
# The programs in tests/tools invent their results on the same machine as the unit tests.

$(TOOLS): $(BUILD)/obj/tests/unit/machine.o
$(BUILD)/tools/invent-everything: $(BUILD)/obj/tests/unit/everything.o

-include $(BUILD)/obj/tests/unit/machine.d $(BUILD)/obj/tests/unit/everything.d
