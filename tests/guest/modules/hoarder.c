// SPDX-License-Identifier: GPL-2.0
/* Holds every dynamic CPU hotplug state but `spare`. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>

static uint spare;
module_param(spare, uint, 0444);

static int states[CPUHP_AP_ONLINE_DYN_END - CPUHP_AP_ONLINE_DYN];
static unsigned int count;

static void keep_only(unsigned int kept)
{
	while (count > kept)
		cpuhp_remove_state_nocalls(states[--count]);
}

static int __init hoarder_init(void)
{
	/* By number, since the kernel would warn as they run out. */
	for (int state = CPUHP_AP_ONLINE_DYN + 1; state <= CPUHP_AP_ONLINE_DYN_END; state++)
		if (!cpuhp_setup_state_nocalls(state, "hoarder", NULL, NULL))
			states[count++] = state;
	keep_only(count - min(count, spare));
	return 0;
}
module_init(hoarder_init);

static void __exit hoarder_exit(void)
{
	keep_only(0);
}
module_exit(hoarder_exit);

MODULE_DESCRIPTION("Uses up the CPU hotplug states");
MODULE_LICENSE("GPL");
