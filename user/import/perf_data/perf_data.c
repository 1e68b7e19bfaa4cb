// SPDX-License-Identifier: GPL-2.0
/* What 'perf record' and simpleperf write. Linux's perf.data-file-format.txt describes it. */
#include <unistd.h>

#include "base/sysfs.h"
#include "import/importer.h"
#include "import/perf_data/kernel_symbols.h"
#include "import/perf_data/recording.h"
#include "import/spool.h"
#include "import/wide_keys.h"

static const struct option_spec perf_data_options[] = {
	{ "import", "kallsyms", 0, "FILE", "for perf.data: /proc/kallsyms of the recorded boot" },
	{ "import", "sysroot", 0, "DIR",
	  "for perf.data: where the recorded machine's binaries are" },
};
DEFINE_OPTIONS(perf_data_options);

static bool fail_empty(const struct recording *recording, GError **error)
{
	const char *why = "record for longer, or with a shorter period";

	if (recording->is_of_stat)
		why = "it has counts, so use 'perf stat report -i FILE 2>&1 | pwrread import -'";
	else if (recording->has_aux_data)
		why = "it has AUX data, which 'perf inject --itrace=i100us -i FILE -o SAMPLES' turns into samples";
	else if (recording->is_incomplete || recording->malformed)
		why = "it is cut short or damaged, so copy or record it again";
	return fail(error, "%s is a perf.data file with no samples; %s", recording->name, why);
}

static bool settle_kernel(struct recording *recording, GError **error)
{
	const char *path = settings_get(recording->settings, "kallsyms");
	g_autofree char *folder = g_path_get_dirname(recording->name);
	char *text = NULL;

	if (path && !g_file_get_contents(path, &text, NULL, NULL))
		return fail_errno(error, "cannot read --kallsyms %s", path);
	if (!text && recording->is_folder)
		text = sysfs_text("%s/kcore_dir/kallsyms", folder);
	if (text)
		kernel_symbols_give_list(recording->kernel, text);
	if (recording_is_of_this_machine(recording) && recording_began_ns(recording) > 0)
		kernel_symbols_may_be_running(recording->kernel);
	return kernel_symbols_settle(recording->kernel, recording->symbols,
				     settings_get(recording->settings, "sysroot"),
				     recording->machine.kernel_release) ||
	       !path ||
	       fail(error,
		    "--kallsyms %s has no addresses, or those of another kernel than %s recorded; copy /proc/kallsyms as root, in the same boot",
		    path, recording->name);
}

static bool read_recording(struct recording *recording, int fd, GError **error)
{
	struct extent data;
	bool is_tracing;

	if (!header_read(recording, fd, &data, error) || !recording_scan(recording, data, error))
		return false;
	is_tracing = events_choose(recording);
	if (!is_tracing && !recording->machine.nr_counters)
		return fail_empty(recording, error);
	if (!import_check_span(recording->name, recording->last_ns - recording->first_ns,
			       recording->nr_cpus, error))
		return false;
	mappings_settle(recording);
	symbols_set_origin(recording->symbols, recording->machine.arch,
			   (struct code_namer){ simpleperf_name_code, recording });
	return settle_kernel(recording, error) && recording_translate(recording, is_tracing, error);
}

static void close_fd(void *fd)
{
	close(*(int *)fd);
}

static void recording_init(struct recording *recording)
{
	recording->fds = g_array_new(FALSE, FALSE, sizeof(int));
	g_array_set_clear_func(recording->fds, close_fd);
	recording->events = g_ptr_array_new_with_free_func(g_free);
	recording->ids = wide_table_new(g_free);
	trace_header_init(&recording->machine, 0);
	recording->nr_cpus = 1;
	recording->formats = g_hash_table_new_full(NULL, NULL, NULL,
						   (GDestroyNotify)event_format_free);
	recording->long_bytes = sizeof(u64);
	recording->mappings = mappings_new();
	recording->kernel = kernel_symbols_new();
	recording->listed_files = simpleperf_files_new();
	recording->runs = g_array_new(FALSE, FALSE, sizeof(struct run));
	recording->unused = g_ptr_array_new();
}

static void recording_clear(struct recording *recording)
{
	g_ptr_array_unref(recording->unused);
	g_array_unref(recording->runs);
	g_hash_table_unref(recording->listed_files);
	kernel_symbols_free(recording->kernel);
	mappings_free(recording->mappings);
	g_free(recording->constant_strings);
	g_hash_table_unref(recording->formats);
	trace_header_clear(&recording->machine);
	g_hash_table_unref(recording->ids);
	g_ptr_array_unref(recording->events);
	g_array_unref(recording->fds);
}

static bool import(struct import_source *source, struct writer *writer, GError **error)
{
	g_autoptr(symbols_t) symbols = symbols_open(NULL, settings_get(source->settings, "sysroot"),
						    error);
	struct recording recording = { source->name, source->settings, writer, source->fd < 0,
				       .symbols = symbols };
	const int fd = symbols ? spool_source(source, error) : -1;
	bool ok;

	if (fd < 0)
		return false;
	recording_init(&recording);
	g_array_append_val(recording.fds, fd);
	ok = read_recording(&recording, fd, error);
	recording_clear(&recording);
	return ok;
}

static bool recognises(const struct import_source *source)
{
	return g_str_has_prefix(source->head, "PERFILE2") ||
	       g_str_has_prefix(source->head, "2ELIFREP") ||
	       g_str_has_prefix(source->head, "PERFFILE");
}

static const struct importer perf_data_importer = { .recognises = recognises, .import = import };
DEFINE_IMPORTER(perf_data_importer);
