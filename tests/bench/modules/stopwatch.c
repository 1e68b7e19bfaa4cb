// SPDX-License-Identifier: GPL-2.0
/*
 * Times whatever else is attached to some tracepoints, with a probe before it and one after. For a
 * guest with one CPU, whose TSC counts instructions.
 *
 *   insmod stopwatch.ko events=NAME,...
 *   cat /proc/stopwatch		prints "NAME CALLS TOTAL WORST" for each
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/tracepoint.h>

#include <asm/tsc.h>

#define MAX_EVENTS 32

struct watch {
	struct tracepoint *tracepoint;
	u64 calls, total, worst;
};

static char *events[MAX_EVENTS];
static unsigned int nr_events;
module_param_array(events, charp, &nr_events, 0);

static struct watch watches[MAX_EVENTS];
static struct watch *running;
static u64 started;

static void before(void *watch)
{
	WRITE_ONCE(running, watch);
	WRITE_ONCE(started, rdtsc());
}

/* An interrupt in between runs these too, and so voids the call that it interrupted. */
static void after(void *data)
{
	u64 spent = rdtsc() - READ_ONCE(started);
	struct watch *watch = data;

	if (xchg(&running, NULL) != watch)
		return;
	watch->calls++;
	watch->total += spent;
	watch->worst = max(watch->worst, spent);
}

static int show(struct seq_file *file, void *unused)
{
	for (unsigned int i = 0; i < nr_events; i++)
		seq_printf(file, "%s %llu %llu %llu\n", events[i], watches[i].calls,
			   watches[i].total, watches[i].worst);
	return 0;
}

static void attach(struct tracepoint *tracepoint, void *unused)
{
	int i = match_string((const char *const *)events, nr_events, tracepoint->name);

	if (i < 0)
		return;
	watches[i].tracepoint = tracepoint;
	WARN_ON(tracepoint_probe_register_prio(tracepoint, before, &watches[i], INT_MAX));
	WARN_ON(tracepoint_probe_register_prio(tracepoint, after, &watches[i], 0));
}

static int __init stopwatch_init(void)
{
	if (!proc_create_single("stopwatch", 0, NULL, show))
		return -ENOMEM;
	for_each_kernel_tracepoint(attach, NULL);
	return 0;
}

static void __exit stopwatch_exit(void)
{
	remove_proc_entry("stopwatch", NULL);
	for (struct watch *watch = watches; watch < watches + nr_events; watch++) {
		if (!watch->tracepoint)
			continue;
		tracepoint_probe_unregister(watch->tracepoint, after, watch);
		tracepoint_probe_unregister(watch->tracepoint, before, watch);
	}
	tracepoint_synchronize_unregister();
}

module_init(stopwatch_init);
module_exit(stopwatch_exit);
MODULE_DESCRIPTION("Times other probes");
MODULE_LICENSE("GPL");
