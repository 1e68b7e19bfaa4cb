# SPDX-License-Identifier: GPL-2.0
#
# The programs in tests/tools invent their results on the same machine as the unit tests.

$(TOOLS): $(BUILD)/obj/tests/unit/machine.o

-include $(BUILD)/obj/tests/unit/machine.d
