/* SPDX-License-Identifier: GPL-2.0 */
/* A tracefs instance of our own. Nothing outside it is ever written. */
#ifndef PWR_CAPTURE_TRACEFS_INSTANCE_H
#define PWR_CAPTURE_TRACEFS_INSTANCE_H

#include "base/base.h"

struct instance;

/* Fails, saying why, if this process could not make one. */
bool instance_check(GError **error);
/* Removes the instances of readers that were killed. */
void instances_tidy(GPtrArray *warnings);

/* On the boot clock, with no event enabled and tracing off. NULL with *error set. */
struct instance *instance_new(GError **error);
/* Every file from instance_open() must be closed first. */
void instance_remove(struct instance *instance, GPtrArray *warnings);

/* Files are named from the instance's folder. errno says why a write failed. */
bool instance_write(struct instance *instance, const char *file, const char *text);
/* To be freed; NULL if it is unreadable. */
char *instance_read(struct instance *instance, const char *file);
/* For reading without blocking; or -1. */
int instance_open(struct instance *instance, const char *file);
/* Likewise a file of the top folder. */
char *instance_read_shared(const char *file);

#endif
