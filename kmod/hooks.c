// SPDX-License-Identifier: GPL-2.0
#include "hooks.h"

#include <linux/string.h>

struct search {
	const char *name;
	struct tracepoint *found;
};

static void match_name(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!search->found && !strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static int attach(struct pwr_hook *hook, void *data)
{
	struct search search = { .name = hook->name };
	int err;

	for_each_kernel_tracepoint(match_name, &search);
	if (!search.found) {
		if (hook->optional)
			return 0;
		pr_err("pwrtrace: this kernel has no tracepoint %s\n", hook->name);
		return -ENODEV;
	}
	err = tracepoint_probe_register(search.found, hook->probe, data);
	if (!err)
		hook->attached = search.found;
	return err;
}

int pwr_hooks_attach(struct pwr_hook *hooks, void *data)
{
	for (struct pwr_hook *hook = hooks; hook->name; hook++) {
		int err = attach(hook, data);

		if (err) {
			pwr_hooks_detach(hooks, data);
			return err;
		}
	}
	return 0;
}

void pwr_hooks_detach(struct pwr_hook *hooks, void *data)
{
	struct pwr_hook *hook = hooks;

	while (hook->name)
		hook++;
	while (hook-- != hooks) {
		if (hook->attached)
			tracepoint_probe_unregister(hook->attached, hook->probe, data);
		hook->attached = NULL;
	}
}
