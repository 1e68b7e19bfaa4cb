// SPDX-License-Identifier: GPL-2.0
#include "session.h"

#include <linux/log2.h>
#include <linux/slab.h>

#include "buffers.h"
#include "emit.h"
#include "instances/identify.h"
#include "timers/site_recycle.h"
#include "timers/sites.h"
#include "sources/source.h"

/*
 * Processes are first, so that each is described before the event for its main thread.
 * The power source visits every CPU, so it follows those whose state that establishes. Timers are
 * late, so that their totals cover no more than the capture. Work follows them, because it must
 * know when a timer, or another work item, is what queues it.
 */
static const struct pwr_source *const sources[] = {
	&pwr_process_source, &pwr_latency_source, &pwr_resume_source, &pwr_sched_source,
	&pwr_irq_source,     &pwr_idle_source,	  &pwr_pmu_source,    &pwr_power_source,
	&pwr_suspend_source, &pwr_marker_source,  &pwr_timers_source, &pwr_work_runs_source,
	&pwr_work_source,    &pwr_ipi_source,
};

static int check_config(const struct pwr_config *config)
{
	const u32 counter_flags = PWR_COUNTER_NO_USER | PWR_COUNTER_NO_KERNEL |
				  PWR_COUNTER_FREQUENCY;

	if (config->abi_version != PWR_ABI_VERSION)
		return -EPROTO;
	if (config->flags & ~PWR_CONFIG_ALL || config->nr_counters > PWR_MAX_COUNTERS ||
	    config->reserved ||
	    memchr_inv(config->reserved_words, 0, sizeof(config->reserved_words)))
		return -EINVAL;
	if (config->flags & PWR_CONFIG_TICK_SAMPLES && config->nr_counters)
		return -EINVAL;
	for (int lane = 0; lane < PWR_NR_LANES; lane++) {
		u32 bytes = config->lane_bytes[lane];

		if (!is_power_of_2(bytes) || bytes < PWR_LANE_MIN_BYTES ||
		    bytes > PWR_LANE_MAX_BYTES)
			return -EINVAL;
	}
	for (unsigned int i = 0; i < config->nr_counters; i++)
		if (config->counters[i].flags & ~counter_flags ||
		    (s64)config->counters[i].period <= 0)
			return -EINVAL;
	return 0;
}

static int on_module(struct notifier_block *notifier, unsigned long state, void *module)
{
	struct pwr_session *session = container_of(notifier, struct pwr_session, module_notifier);

	pwr_symbols_track(&session->symbols, module, state, pwr_now());
	if (state != MODULE_STATE_COMING)
		pwr_sites_forget_code(&session->capture, pwr_module_text(module, true));
	if (state == MODULE_STATE_GOING) {
		pwr_sites_forget_code(&session->capture, pwr_module_text(module, false));
		pwr_instances_forget_module(&session->capture, module);
	}
	return NOTIFY_OK;
}

static bool is_wanted(const struct pwr_source *source, const struct pwr_capture *capture)
{
	return (capture->config.flags & source->needs) == source->needs;
}

static int start_source(const struct pwr_source *source, struct pwr_capture *capture)
{
	int err;

	if (!is_wanted(source, capture))
		return 0;
	err = source->hooks ? pwr_hooks_attach(source->hooks, pwr_probe_data(capture)) : 0;
	if (err || !source->start)
		return err;
	err = source->start(capture);
	if (err && source->hooks)
		pwr_hooks_detach(source->hooks, pwr_probe_data(capture));
	return err;
}

u64 pwr_session_stop(struct pwr_session *session)
{
	struct pwr_capture *capture = &session->capture;

	if (session->end_ns)
		return session->end_ns;
	WRITE_ONCE(session->end_ns, pwr_now());

	while (session->nr_started) {
		const struct pwr_source *source = sources[--session->nr_started];

		if (!is_wanted(source, capture))
			continue;
		if (source->stop)
			source->stop(capture);
		if (source->hooks)
			pwr_hooks_detach(source->hooks, pwr_probe_data(capture));
	}
	/* Probes that began before may still be running, and may queue a wake-up. */
	tracepoint_synchronize_unregister();
	synchronize_rcu();
	pwr_emit_sync(capture);
	return session->end_ns;
}

void pwr_session_free(struct pwr_session *session)
{
	pwr_session_stop(session);
	unregister_module_notifier(&session->module_notifier);
	pwr_symbols_destroy(&session->symbols);
	pwr_buffers_free(&session->capture);
	kfree(session);
}

static struct pwr_session *session_new(const struct pwr_config *config, struct pwr_waker *waker)
{
	struct pwr_session *session = kzalloc(sizeof(*session), GFP_KERNEL);
	int err;

	if (!session)
		return ERR_PTR(-ENOMEM);
	session->capture.config = *config;
	session->capture.waker = waker;
	mutex_init(&session->lock);
	session->module_notifier.notifier_call = on_module;
	pwr_symbols_init(&session->symbols);

	err = pwr_buffers_alloc(&session->capture);
	if (!err)
		err = register_module_notifier(&session->module_notifier);
	if (err) {
		pwr_buffers_free(&session->capture);
		kfree(session);
		return ERR_PTR(err);
	}
	pwr_emit_init(&session->capture);
	return session;
}

struct pwr_session *pwr_session_start(struct pwr_config *config, struct pwr_waker *waker)
{
	struct pwr_session *session;
	int err = check_config(config);

	config->failed_counter = -1;
	if (!pwr_ipi_source.hooks)
		config->flags &= ~PWR_CONFIG_IPIS;
	session = err ? ERR_PTR(err) : session_new(config, waker);
	if (IS_ERR(session))
		return session;

	for (; session->nr_started < ARRAY_SIZE(sources); session->nr_started++) {
		err = start_source(sources[session->nr_started], &session->capture);
		if (err) {
			config->failed_counter = session->capture.config.failed_counter;
			pwr_session_free(session);
			return ERR_PTR(err);
		}
	}
	if (session->capture.sites->threads)
		config->thread_slots = pwr_thread_slots(session->capture.sites->threads);
	config->start_ns = pwr_now();
	return session;
}

bool pwr_session_readable(struct pwr_session *session)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		struct pwr_cpu *cpu = per_cpu_ptr(session->capture.cpus, id);

		if (pwr_reader_is_urged(cpu))
			return true;
		for (int lane = 0; lane < PWR_NR_LANES; lane++)
			if (pwr_lane_above_watermark(&cpu->lanes[lane]))
				return true;
	}
	return false;
}
