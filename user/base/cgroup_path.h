/* SPDX-License-Identifier: GPL-2.0 */
/* What a cgroup v2 path says about its processes. Results are to be freed. */
#ifndef PWR_BASE_CGROUP_PATH_H
#define PWR_BASE_CGROUP_PATH_H

#include "base/base.h"

/* The innermost systemd service or scope, as systemctl spells it; or NULL. */
char *cgroup_unit(const char *path);
/* The first 12 digits of the innermost container's id, or NULL. */
char *cgroup_container(const char *path);

/* A path as a person gives it, perhaps from /sys/fs/cgroup on, in the kernel's form. */
char *cgroup_normalize(const char *text);
/* Whether path is ancestor, or lies below it. Both are in the kernel's form. */
bool cgroup_is_within(const char *path, const char *ancestor);

#endif
