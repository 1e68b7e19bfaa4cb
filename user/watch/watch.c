// SPDX-License-Identifier: GPL-2.0
#include "watch/watch.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/signals.h"
#include "capture/record.h"
#include "watch/boot_cpu.h"
#include "watch/exporter.h"

#define SAVING_SECONDS 300
#define MAX_COMMANDS 4

struct watch {
	const struct watch_config *config;
	struct watch_state state;
	int signal_fd;
	bool had_huge_pages;
	struct flight *flight;
	struct exporter *exporter; /* or NULL */
	struct child saver;
	pid_t commands[MAX_COMMANDS];
};

static void log_line(void *context, const char *line)
{
	const struct watch *watch = context;

	watch->config->say("%s", line);
}

static void log_and_clear(struct watch *watch, GPtrArray *lines)
{
	for (guint i = 0; i < lines->len; i++)
		log_line(watch, lines->pdata[i]);
	g_ptr_array_set_size(lines, 0);
}

/* khugepaged would fill the holes that a burst leaves in the heap, and wake every 10 s for it. */
static void allow_huge_pages(bool allow)
{
	prctl(PR_SET_THP_DISABLE, !allow, 0, 0, 0);
}

static void run_command(void *context, const char *path)
{
	struct watch *watch = context;
	g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GError) error = NULL;
	u32 slot = 0;

	if (!watch->config->command)
		return;
	while (slot < MAX_COMMANDS && watch->commands[slot])
		slot++;
	if (slot == MAX_COMMANDS) {
		watch->config->say("the command is not run for %s: %d earlier ones still run", path,
				   MAX_COMMANDS);
		return;
	}
	for (char **word = watch->config->command; *word; word++)
		g_ptr_array_add(arguments, g_strdup(*word));
	g_ptr_array_add(arguments, g_canonicalize_filename(path, NULL));
	g_ptr_array_add(arguments, NULL);
	allow_huge_pages(watch->had_huge_pages);
	watch->commands[slot] = record_spawn((char **)arguments->pdata, &error);
	allow_huge_pages(false);
	if (error)
		watch->config->say("%s", error->message);
}

static void reap_commands(struct watch *watch)
{
	for (u32 slot = 0; slot < MAX_COMMANDS; slot++) {
		g_autoptr(GError) error = NULL;
		int status = 0;

		if (!watch->commands[slot] || !waitpid(watch->commands[slot], &status, WNOHANG))
			continue;
		watch->commands[slot] = 0;
		if (!g_spawn_check_wait_status(status, &error))
			watch->config->say("the command '%s' failed: %s", watch->config->command[0],
					   error->message);
	}
}

static void count_site(void *context, u32 id, const struct site *site,
		       const struct pwr_site_counts *added)
{
	struct watch *watch = context;

	storm_trigger_count(watch->state.trigger, id, site, added);
	if (watch->exporter)
		exporter_count(watch->exporter, id, site, added);
}

static struct flight *flight_of(void *context)
{
	return ((struct watch *)context)->flight;
}

static bool poll_sites(void *context, struct storm_trigger *trigger, u64 *now_ns, GError **error)
{
	if (!flight_poll(flight_of(context), count_site, context, error))
		return false;
	*now_ns = flight_of(context)->polled_ns;
	return true;
}

static void scan(void *context, struct storm_trigger *trigger, u64 from_ns)
{
	lanes_scan(flight_of(context)->capture->lanes, from_ns, storm_trigger_scan, trigger);
}

static bool tidy(void *context, u64 keep_ns, GError **error)
{
	struct watch *watch = context;

	if (watch->exporter)
		keep_ns = MIN(keep_ns, exporter_since_ns(watch->exporter));
	return flight_tidy(watch->flight, keep_ns, error);
}

static bool is_crowded(void *context)
{
	return flight_is_crowded(flight_of(context));
}

static bool would_raise_alarm(void *context)
{
	return lanes_alarms_are_sensitive(flight_of(context)->capture->lanes);
}

static bool begin_snapshot(void *context, u64 from_ns, GError **error)
{
	return flight_begin_snapshot(flight_of(context), from_ns, error);
}

static bool extend_snapshot(void *context)
{
	return flight_extend_snapshot(flight_of(context));
}

static void end_snapshot(void *context)
{
	flight_end_snapshot(flight_of(context));
}

static bool start_saver(void *context, const struct candidates *candidates, bool was_asked_for,
			GError **error)
{
	struct watch *watch = context;
	struct save_request request = {
		.flight = watch->flight,
		.settings = watch->config->settings,
		.archive = &watch->config->archive,
		.candidates = *candidates,
		.was_asked_for = was_asked_for,
	};
	const bool ok = child_start(&watch->saver, save_snapshot, &request,
				    sizeof(struct save_answer), SAVING_SECONDS, error);

	if (!ok)
		child_clear(&watch->saver);
	flight_drop_snapshot(watch->flight);
	return ok;
}

static bool reap_saver(void *context, bool wait, struct save_answer *answer)
{
	struct watch *watch = context;
	g_autoptr(GError) error = NULL;

	if (!child_reap(&watch->saver, wait))
		return false;
	if (child_succeeded(&watch->saver, &error)) {
		*answer = *(const struct save_answer *)watch->saver.answer;
	} else {
		*answer = (struct save_answer){ 0 };
		g_strlcpy(answer->failure, error->message, sizeof(answer->failure));
	}
	archive_drop_temp_file(&watch->config->archive);
	child_clear(&watch->saver);
	return true;
}

static u64 metrics_due_ns(void *context)
{
	return exporter_due_ns(((struct watch *)context)->exporter);
}

static void write_metrics(void *context, struct metrics *metrics)
{
	struct watch *watch = context;
	g_autoptr(GPtrArray) lines = notes_new();

	exporter_write(watch->exporter, metrics, lines);
	log_and_clear(watch, lines);
}

static const struct watch_ops live_ops = {
	.poll = poll_sites,
	.scan = scan,
	.tidy = tidy,
	.is_crowded = is_crowded,
	.would_raise_alarm = would_raise_alarm,
	.begin_snapshot = begin_snapshot,
	.extend_snapshot = extend_snapshot,
	.end_snapshot = end_snapshot,
	.start_saver = start_saver,
	.reap_saver = reap_saver,
	.saved = run_command,
	.metrics_due_ns = metrics_due_ns,
	.write_metrics = write_metrics,
	.log = log_line,
};

static void read_signals(struct watch *watch)
{
	for (int number; (number = signals_next(watch->signal_fd));) {
		if (number == SIGCHLD) {
			reap_commands(watch);
			watch_state_child_ended(&watch->state);
		} else if (number == SIGUSR1) {
			watch->state.is_asked = true;
		} else {
			watch->state.is_over = true;
		}
	}
}

static void announce(const struct watch *watch)
{
	g_autoptr(GError) error = NULL;
	struct temp_file *temp = archive_open_temp_file(&watch->config->archive, &error);

	if (!temp)
		watch->config->say("%s; watching goes on, and each storm is logged",
				   error->message);
	else
		temp_file_free(temp);
	watch->config->say(
		"watching; storms are saved in %s, and 'kill -USR1 %d' saves the last seconds",
		watch->config->archive.directory, getpid());
}

static bool run_loop(struct watch *watch, GPtrArray *warnings, GError **error)
{
	const struct watch_config *config = watch->config;
	struct watch_state *state = &watch->state;
	struct flight *flight = watch->flight;
	struct boot_cpu_ban ban;
	bool ok = true;

	boot_cpu_ban_init(&ban);
	if (config->metrics_path)
		watch->exporter = exporter_new(config->metrics_path, flight,
					       &config->policy.limits);
	*state = (struct watch_state){ &config->policy, &live_ops, watch, watch->exporter };
	watch_state_start(state, flight->polled_ns);
	capture_watch(&flight->capture->context, watch->signal_fd);
	announce(watch);
	while (ok && !state->is_over) {
		bool is_due = false;

		log_and_clear(watch, warnings);
		if (would_raise_alarm(watch))
			boot_cpu_ban_begin(&ban);
		ok = flight_wait(flight, watch_state_next_poll_ns(state), &is_due, error);
		boot_cpu_ban_end(&ban);
		read_signals(watch);
		if (ok && (is_due || state->is_asked || state->is_over))
			ok = watch_state_poll(state, error);
	}
	watch_state_stop(state);
	g_clear_pointer(&watch->exporter, exporter_free);
	return ok;
}

bool watch_run(const struct watch_config *config, GError **error)
{
	g_autoptr(GPtrArray) warnings = notes_new();
	struct watch watch = { .config = config };
	bool ok;

	watch.signal_fd = signals_take((const int[]){ SIGCHLD, SIGUSR1, 0 }, error);
	if (watch.signal_fd < 0)
		return false;
	signal(SIGCHLD, SIG_DFL);
	watch.had_huge_pages = !prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0);
	allow_huge_pages(false);
	watch.flight = flight_start(config->settings, warnings, error);
	ok = watch.flight && run_loop(&watch, warnings, error);
	log_and_clear(&watch, warnings);
	g_clear_pointer(&watch.flight, flight_free);
	signals_release(watch.signal_fd);
	return ok;
}
