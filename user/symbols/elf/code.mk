# SPDX-License-Identifier: GPL-2.0

OPTIONAL += capstone
capstone_PKG := capstone >= 4
capstone_GIVES := pwrread annotate
capstone_DEBIAN := libcapstone-dev
