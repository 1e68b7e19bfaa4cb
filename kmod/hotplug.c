// SPDX-License-Identifier: GPL-2.0
#include "hotplug.h"

#include <linux/cpuhotplug.h>
#include <linux/mutex.h>
#include <linux/printk.h>

static DEFINE_MUTEX(lock); /* guards the next two */
static unsigned int nr_users;
static int state; /* held only while it has users */

static int on_online(unsigned int cpu, struct hlist_node *node)
{
	const struct pwr_hotplug *hotplug = container_of(node, struct pwr_hotplug, node);

	hotplug->online(hotplug->capture, cpu);
	return 0;
}

static int on_offline(unsigned int cpu, struct hlist_node *node)
{
	const struct pwr_hotplug *hotplug = container_of(node, struct pwr_hotplug, node);

	hotplug->offline(hotplug->capture, cpu);
	return 0;
}

/*
 * Asked for any dynamic state, the kernel warns if none is left, and under panic_on_warn it panics.
 * Asked for one by its number, it only says that it is taken. The first number stands for "any".
 */
static int take_free_state(void)
{
	for (int wanted = CPUHP_AP_ONLINE_DYN + 1; wanted <= CPUHP_AP_ONLINE_DYN_END; wanted++) {
		int err = cpuhp_setup_state_multi(wanted, "pwrtrace:online", on_online, on_offline);

		if (err != -EBUSY)
			return err ?: wanted;
	}
	return -ENOSPC;
}

static int add_locked(struct pwr_hotplug *hotplug)
{
	int err;

	if (!nr_users)
		state = take_free_state();
	if (state < 0)
		return state;
	err = cpuhp_state_add_instance(state, &hotplug->node);
	if (!err)
		nr_users++;
	if (!nr_users)
		cpuhp_remove_multi_state(state);
	return err;
}

int pwr_hotplug_add(struct pwr_hotplug *hotplug)
{
	int err;

	mutex_lock(&lock);
	err = add_locked(hotplug);
	mutex_unlock(&lock);
	if (err == -ENOSPC)
		pr_err("pwrtrace: other drivers hold all of the kernel's CPU hotplug states\n");
	return err;
}

void pwr_hotplug_remove(struct pwr_hotplug *hotplug, bool calls_offline)
{
	mutex_lock(&lock);
	if (calls_offline)
		cpuhp_state_remove_instance(state, &hotplug->node);
	else
		cpuhp_state_remove_instance_nocalls(state, &hotplug->node);
	if (!--nr_users)
		cpuhp_remove_multi_state(state);
	mutex_unlock(&lock);
}
