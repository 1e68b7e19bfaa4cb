/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tables that the linker fills, as the kernel's initcalls are. A view, command or collector is
 * thus one file, and a build that leaves the file out simply lacks it. The order is not defined.
 */
#ifndef PWR_BASE_REGISTRY_H
#define PWR_BASE_REGISTRY_H

#include <stddef.h>

#define REGISTER(registry, object)                         \
	static const void *const registry##_entry_##object \
		__attribute__((used, section("pwr_" #registry))) = &(object)

/* Weak, so that a registry may be empty. */
#define DECLARE_REGISTRY(registry)                                                    \
	extern const void *const registry##_first[] __asm__("__start_pwr_" #registry) \
		__attribute__((weak));                                                \
	extern const void *const registry##_end[] __asm__("__stop_pwr_" #registry)    \
		__attribute__((weak))

#define registry_size(registry) ((size_t)(registry##_end - registry##_first))
#define registry_at(registry, index) (registry##_first[index])

#endif
