// SPDX-License-Identifier: GPL-2.0
#include "split.h"

unsigned long thirty(unsigned long value)
{
	for (int i = 0; i < BURST; i++)
		value = stir(value);
	return value;
}
