// SPDX-License-Identifier: GPL-2.0
/* The collector, on this machine's processes. It needs the right to watch every CPU. */
#include <sys/file.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/collector.h"
#include "capture/sideband/sideband.h"
#include "symbols/elf/identity.h"
#include "tests/unit/symbols/scene.h"

#define RING_BYTES (256U << 10)

/* A CPU that this machine lacks gets a descriptor, and a ring that stays empty. */
static bool open_any_ring(struct sideband_ring *ring, u32 cpu)
{
	if (cpu < sysconf(_SC_NPROCESSORS_CONF))
		return sideband_ring_open(ring, cpu);
	ring->fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	ring->mapping = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return ring->fd >= 0;
}

/* A private copy of the collector, whose capture is this file and needs no module. */
#define capture_now fake_now
#define sideband_ring_open open_any_ring
#define capture_watch(context, fd) (nr_watched++)
#define capture_unwatch(context, fd) (nr_watched--)
#define sideband_collector collector
#undef DEFINE_COLLECTOR
#define DEFINE_COLLECTOR(name) extern const struct collector name

static int nr_watched;
static u64 fake_now(const struct capture_context *unused);

#include "capture/sideband/sideband.c" /* NOLINT(bugprone-suspicious-include) */

static u64 fake_now(const struct capture_context *unused)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static struct pwr_cpu_status cpu_statuses[MAX_CPUS];
static struct capture_context context = { .status = cpu_statuses };
static void *state;

static void stop(void)
{
	if (state)
		collector.release(state);
	scene_fini();
	trace_header_clear(&context.header);
	cr_expect_eq(nr_watched, 0);
}

/* The perf rings are system-wide, and one test floods them, so the tests take turns. */
static void take_turn(void)
{
	cr_assert_eq(flock(open(FIXTURE("pie"), O_RDONLY | O_CLOEXEC), LOCK_EX), 0);
	scene_init();
}

TestSuite(symbols_sideband, .init = take_turn, .fini = stop);

static void start(void)
{
	context.info.nr_cpus = context.header.nr_cpus ?: (u32)sysconf(_SC_NPROCESSORS_CONF);
	cr_assert(collector.prepare(&context, &state, NULL));
	for (u32 cpu = 0; cpu < context.info.nr_cpus; cpu++)
		cpu_statuses[cpu].onlines = ((struct sideband *)state)->onlines[cpu];
	collector.start(state, &context);
	collector.describe(state, &context, scene_write());
	scene_open(NULL);
	if (scene.result->notes->len)
		cr_skip_test("%s", (const char *)scene.result->notes->pdata[0]);
	collector.describe(state, &context, scene_write());
}

static void drain(void)
{
	collector.drain(state, &context, scene.writer);
}

static void finish(void)
{
	drain();
	collector.help_symbols(state, scene_open(NULL));
}

/* Frees the site. */
static const char *armed_by(struct site *site)
{
	const struct location *location = NULL;

	symbols_unwind(scene.symbols, site);
	for (u32 i = 0; i < site->user.count && (!location || location->in_libc); i++)
		location = symbols_user(scene.symbols, site->pid, site->user.addresses[i],
					site->time_ns, i);
	site_free(site);
	return location->function;
}

static struct site *run(const char *fixture, const char *name)
{
	scene_kill();
	scene_start(scene_install(fixture, name), NULL);
	return scene_site(capture_now(&context));
}

Test(symbols_sideband, exited_and_replaced_programs_keep_their_names)
{
	struct site *before, *during, *without_id, *unseen;

	scene_start(scene_install(FIXTURE("pie"), "app"), NULL);
	start();
	before = scene_site(capture_now(&context));
	during = run(FIXTURE("rebuilt"), "app");
	drain();
	without_id = run(FIXTURE("noid"), "app");
	drain();
	unseen = run(FIXTURE("noid-rebuilt"), "app");
	scene_kill();
	/* Time stamps of files are as coarse as the tick. */
	g_usleep(30000);
	scene_install(FIXTURE("noid"), "app");
	finish();
	cr_expect_str_eq(armed_by(before), "nap");
	cr_expect_str_eq(armed_by(during), "nop");
	cr_expect_str_eq(armed_by(without_id), "nap");
	cr_expect(g_str_has_prefix(armed_by(unseen), "0x"));
}

Test(symbols_sideband, a_program_that_lives_between_two_drains_is_named_after_forgetting)
{
	struct site *forgotten, *kept;
	u64 between_ns;

	start();
	forgotten = run(FIXTURE("fixed"), "first");
	scene_kill();
	between_ns = capture_now(&context);
	kept = run(FIXTURE("static"), "second");
	scene_kill();
	collector.drain(state, &context, NULL);
	collector.forget(state, between_ns);
	scene_open(NULL);
	collector.describe(state, &context, scene_write());
	finish();
	cr_expect_str_eq(armed_by(kept), "nap");
	cr_expect(g_str_has_prefix(armed_by(forgotten), "0x"));
}

Test(symbols_sideband, a_child_inherits_mappings_and_the_vdso_is_found)
{
	const struct location *vdso;
	pid_t child;

	start();
	child = fork();
	if (!child)
		_exit(0);
	waitpid(child, NULL, 0);
	finish();
	cr_expect_str_eq(symbols_user(scene.symbols, child, (u64)armed_by, capture_now(&context),
				      false)
				 ->function,
			 "armed_by");
	vdso = symbols_user(scene.symbols, child, getauxval(AT_SYSINFO_EHDR), capture_now(&context),
			    false);
	cr_expect_str_eq(vdso->module, "[vdso]");
	cr_expect(vdso->in_libc);
	cr_expect(strstr(vdso->why_unnamed, "stripped"), "%s", vdso->why_unnamed);
}

Test(symbols_sideband, an_overflow_is_noted_and_gives_no_wrong_name)
{
	int old = open_regular(FIXTURE("pie")), new = open_regular(FIXTURE("rebuilt"));
	u64 nap = scene_symbol(FIXTURE("pie"), "nap") - SCENE_BASE, during_ns;
	const size_t size = 16384;
	u8 *code = NULL;

	start();
	for (u32 i = 0; i < 5000 * context.info.nr_cpus; i++)
		code = mmap(code, size, PROT_EXEC, MAP_PRIVATE | (code ? MAP_FIXED : 0), old, 0);
	cr_assert_eq(mmap(code, size, PROT_EXEC, MAP_PRIVATE | MAP_FIXED, new, 0), code);
	during_ns = capture_now(&context);
	finish();
	cr_assert_eq(scene.result->notes->len, 1);
	cr_expect_str_neq(
		symbols_user(scene.symbols, getpid(), (u64)code + nap, during_ns, false)->function,
		"nap");
	cr_expect_str_eq(symbols_user(scene.symbols, getpid(), (u64)code + nap,
				      capture_now(&context), false)
				 ->function,
			 "nop");
}

Test(symbols_sideband, the_last_of_many_binaries_is_held_too)
{
	enum {
		NR_BINARIES = 600
	};
	g_autofree char *bytes = NULL;
	struct rlimit limit, after;
	struct site *site;
	size_t size;

	getrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_max < 8192)
		cr_skip_test("the hard limit on open files is low");
	limit.rlim_cur = NR_BINARIES / 2;
	cr_assert_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
	fd_raise_limit();
	/* Without a build ID, other contents make another binary. */
	cr_assert(g_file_get_contents(FIXTURE("noid"), &bytes, &size, NULL));
	for (u32 i = 0; i < NR_BINARIES; i++) {
		g_autofree char *name = g_strdup_printf("library%u", i);
		int fd = open(scene_path(name), O_RDWR | O_CREAT, 0700);

		cr_assert_eq(write(fd, bytes, size) + write(fd, &i, sizeof(i)),
			     (ssize_t)(size + sizeof(i)));
		cr_assert_neq(mmap(NULL, size, PROT_EXEC, MAP_PRIVATE, fd, 0), MAP_FAILED);
		close(fd);
	}
	scene_start(scene_install(FIXTURE("pie"), "app"), NULL);
	start();
	site = scene_site(capture_now(&context));
	scene_kill();
	scene_install(FIXTURE("rebuilt"), "app");
	finish();
	cr_expect_str_eq(armed_by(site), "nap");
	fd_restore_limit();
	getrlimit(RLIMIT_NOFILE, &after);
	cr_expect_eq(after.rlim_cur, limit.rlim_cur, "a command would inherit another limit");
}

#define MANY_CPUS 576

static void have_many_cpus(rlim_t hard_limit)
{
	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MIN(1024, hard_limit), hard_limit }) != 0)
		cr_skip_test("the hard limit on open files is low");
	fd_raise_limit();
	trace_header_init(&context.header, MANY_CPUS);
	for (u32 cpu = 0; cpu < MANY_CPUS; cpu++)
		context.header.cpus[cpu].present = true;
}

static void expect_names_on_many_cpus(void)
{
	struct site *site;

	start();
	site = run(FIXTURE("pie"), "app");
	finish();
	cr_expect_str_eq(armed_by(site), "nap");
}

Test(symbols_sideband, many_cpus_have_names_beside_their_counters_under_the_usual_soft_limit)
{
	have_many_cpus(4096);
	cr_assert(fd_set_aside(3ULL * MANY_CPUS, 0));
	for (u32 i = 0; i < 3 * MANY_CPUS; i++)
		cr_assert_geq(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), 0);
	expect_names_on_many_cpus();
}

Test(symbols_sideband, many_cpus_have_names_under_a_hard_limit_of_1024)
{
	have_many_cpus(1024);
	expect_names_on_many_cpus();
}

Test(symbols_sideband, too_few_descriptors_for_the_cpus_are_named_as_the_cause)
{
	have_many_cpus(600);
	context.info.nr_cpus = MANY_CPUS;
	cr_assert(collector.prepare(&context, &state, NULL));
	cr_expect(strstr(((struct sideband *)state)->why_off, "576 CPUs need more open files"));
}

static void bring_cpu_online(void)
{
	cpu_statuses[0].online_ns = capture_now(&context);
	cpu_statuses[0].onlines++;
}

Test(symbols_sideband, a_returning_cpu_costs_only_the_names_from_its_return_to_the_next_drain)
{
	struct site *before, *unheard, *after;

	start();
	before = run(FIXTURE("pie"), "before");
	scene_kill();
	bring_cpu_online();
	unheard = run(FIXTURE("pie"), "unheard");
	scene_kill();
	drain();
	after = run(FIXTURE("pie"), "after");
	scene_kill();
	finish();
	cr_expect_str_eq(armed_by(before), "nap");
	cr_expect(g_str_has_prefix(armed_by(unheard), "0x"));
	cr_expect_str_eq(armed_by(after), "nap");
}

Test(symbols_sideband, a_cpu_that_returns_twice_was_unheard_since_the_first_time)
{
	struct site *between;

	start();
	bring_cpu_online();
	between = run(FIXTURE("pie"), "app");
	scene_kill();
	bring_cpu_online();
	finish();
	cr_expect(g_str_has_prefix(armed_by(between), "0x"));
}

Test(symbols_sideband, a_held_file_names_a_later_process_that_no_path_leads_to)
{
	struct site *site;

	start();
	site_free(run(FIXTURE("pie"), "app"));
	drain();
	scene_kill();
	scene_start(scene_path("app"), NULL);
	site = scene_site(capture_now(&context));
	scene_kill();
	scene_install(FIXTURE("rebuilt"), "app");
	finish();
	cr_expect_str_eq(armed_by(site), "nap");
}

Test(symbols_sideband, a_held_file_that_is_overwritten_in_place_is_another_binary)
{
	g_autofree char *bytes = NULL;
	struct site *site;
	size_t size;
	int fd;

	start();
	site_free(run(FIXTURE("pie"), "app"));
	drain();
	scene_kill();
	cr_assert(g_file_get_contents(FIXTURE("rebuilt"), &bytes, &size, NULL));
	fd = open(scene_path("app"), O_WRONLY | O_TRUNC);
	cr_assert_eq(write(fd, bytes, size), (ssize_t)size);
	close(fd);
	scene_start(scene_path("app"), NULL);
	site = scene_site(capture_now(&context));
	finish();
	cr_expect_str_eq(armed_by(site), "nop");
}
