# SPDX-License-Identifier: GPL-2.0
#
# Stand-ins for the kernel headers that the module's lock-free code includes.

TEST_CPPFLAGS += -Itests/unit/kernel
