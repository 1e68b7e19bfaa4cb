// SPDX-License-Identifier: GPL-2.0
#include "report/identity.h"

#include "analysis/names.h"
#include "report/code_rows.h"
#include "trace/no_module.h"

struct identity_key {
	struct column column;
	struct cell (*value)(const struct analysis *analysis, const struct identity *who);
	/*
	 * IDENTITY_THREAD or IDENTITY_CAUSE adds the key to every view of that subject, as an
	 * optional one. With 0, only the views that name it in IDENTITY_COLUMN() have it.
	 */
	unsigned int in_views_of;
};

static const struct process_identity *process_of(const struct identity *who)
{
	static const struct process_identity unknown;

	if (who->process)
		return who->process;
	if (who->thread)
		return who->thread->process ?: &unknown;
	if (who->cause && who->cause->holder)
		return who->cause->holder;
	return who->site && who->site->process && !who->is_of_several_processes ?
		       who->site->process :
		       &unknown;
}

static struct cell pid_of(const struct analysis *analysis, const struct identity *who)
{
	u32 pid = 0;

	if (who->process)
		pid = who->process->pid;
	else if (who->thread)
		pid = who->thread->pid;
	else if (who->site)
		pid = timer_site_pid(who->site);
	else if (who->cause && who->cause->holder)
		pid = who->cause->holder->pid;
	return cell_int_if(pid, pid);
}

static struct cell tid_of(const struct analysis *analysis, const struct identity *who)
{
	return who->thread ? cell_int(who->thread->tid) : (struct cell){ 0 };
}

static struct cell comm_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(who->thread ? who->thread->comm : NULL);
}

static struct cell process_name_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(process_of(who)->name);
}

static struct cell command_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(process_of(who)->command);
}

static struct cell cgroup_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(process_of(who)->cgroup);
}

static struct cell unit_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(process_of(who)->unit);
}

static struct cell container_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(process_of(who)->container);
}

static struct cell parent_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_int_if(process_of(who)->parent, process_of(who)->parent);
}

static const struct cause *cause_of(const struct identity *who)
{
	static const struct cause unknown;

	if (who->cause)
		return who->cause;
	return who->site ? who->site->cause : &unknown;
}

static struct cell object_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(cause_of(who)->object);
}

static struct cell owner_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(cause_of(who)->owner);
}

static struct cell module_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(cause_of(who)->module);
}

static struct cell armed_by_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(cause_of(who)->armed_by);
}

static struct cell armed_at_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(cause_of(who)->armed_at);
}

static struct cell stack_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(cause_of(who)->stack);
}

static struct cell code_of(const struct analysis *analysis, const struct identity *who)
{
	if (cause_of(who)->code_at)
		return cell_text(cause_of(who)->object);
	return cell_text(who->code ? who->code->code : NULL);
}

static struct cell code_at_of(const struct analysis *analysis, const struct identity *who)
{
	return cell_text(who->code ? who->code->code_at : cause_of(who)->code_at);
}

struct cell identity_instance(const struct analysis *analysis, const struct table *table,
			      const struct cause *cause)
{
	const u32 count =
		table->instances == INSTANCES_FEW && cause->reason == REASON_KERNEL_TIMER ?
			names_count_instances(analysis->names, cause->object, cause->module, NULL) :
			0;
	g_autofree char *many = count > FEW_INSTANCES ? g_strdup_printf("(%u instances)", count) :
							NULL;

	return cell_text(table->instances == INSTANCES_NONE ? NULL : many ?: cause->instance);
}

static struct cell instance_of(const struct analysis *analysis, const struct identity *who)
{
	return who->is_of_several_instances ?
		       (struct cell){ 0 } :
		       identity_instance(analysis, who->table, cause_of(who));
}

static const struct identity_key keys[] = {
	{ { "pid", TYPE_ID, ROLE_KEY, "The process", COLUMN_UNSTABLE }, pid_of },
	{ { "tid", TYPE_ID, ROLE_KEY, "The thread", COLUMN_UNSTABLE }, tid_of },
	{ { "comm", TYPE_TEXT, ROLE_KEY, "The thread's name" }, comm_of },
	{ { "process", TYPE_TEXT, ROLE_KEY, "The process's name" },
	  process_name_of,
	  IDENTITY_THREAD },
	{ { "command", TYPE_TEXT, ROLE_KEY, "The process's command line" },
	  command_of,
	  IDENTITY_THREAD },
	{ { "parent", TYPE_ID, ROLE_KEY, "The pid of the process's parent", COLUMN_UNSTABLE },
	  parent_of,
	  IDENTITY_THREAD },
	{ { "cgroup", TYPE_TEXT, ROLE_KEY, "The process's cgroup v2 path" },
	  cgroup_of,
	  IDENTITY_THREAD },
	{ { "unit", TYPE_TEXT, ROLE_KEY, "The process's systemd service or scope" },
	  unit_of,
	  IDENTITY_THREAD },
	{ { "container", TYPE_TEXT, ROLE_KEY, "The first 12 digits of its container's id" },
	  container_of,
	  IDENTITY_THREAD },
	{ { "object", TYPE_TEXT, ROLE_KEY, "The callback, work function or system call" },
	  object_of },
	{ { "owner", TYPE_TEXT, ROLE_KEY, "The thread or module responsible" }, owner_of },
	{ { "module", TYPE_TEXT, ROLE_KEY, "The module or binary that has the code",
	    COLUMN_FROM_ARMING },
	  module_of },
	{ { "armed_by", TYPE_TEXT, ROLE_KEY, "The function that armed it", COLUMN_FROM_ARMING },
	  armed_by_of },
	{ { "armed_at", TYPE_TEXT, ROLE_KEY, "The line or offset that armed it", COLUMN_UNSTABLE },
	  armed_at_of },
	{ { "stack", TYPE_STACK, ROLE_KEY, "The calls that armed it", COLUMN_UNSTABLE }, stack_of },
	{ { "code", TYPE_TEXT, ROLE_KEY,
	    "The program's own function behind the timer, or the kernel's callback" },
	  code_of,
	  IDENTITY_CAUSE },
	{ { "code_at", TYPE_TEXT, ROLE_KEY, "Its file and line", COLUMN_UNSTABLE },
	  code_at_of,
	  IDENTITY_CAUSE },
	{ { "instance", TYPE_TEXT, ROLE_KEY,
	    "The device, socket, variable or CPU that a kernel timer belongs to" },
	  instance_of,
	  IDENTITY_CAUSE },
};

static void add_key(struct table *table, const struct identity_key *key, const char *description,
		    unsigned int flags)
{
	struct column column = key->column;

	column.description = description ?: column.description;
	column.flags |= flags | COLUMN_IDENTITY;
	column.identity_key = key - keys;
	table_add_column(table, &column);
}

static const struct identity_key *key_named(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (!strcmp(keys[i].column.name, name))
			return &keys[i];
	g_assert_not_reached();
}

struct table *identity_table_new(const char *name, const struct column *columns, u32 count,
				 unsigned int subjects)
{
	struct table *table = table_new(name, NULL, 0);

	for (const struct column *column = columns; column < columns + count; column++) {
		if (column->flags & COLUMN_IDENTITY)
			add_key(table, key_named(column->name), column->description, column->flags);
		else
			table_add_column(table, column);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (keys[i].in_views_of & subjects && table_column(table, keys[i].column.name) < 0)
			add_key(table, &keys[i], NULL, COLUMN_OPTIONAL);
	return table;
}

static bool shows_key(const struct table *table, const char *name)
{
	const int column = table_column(table, name);

	return column >= 0 && table->columns[column].flags & COLUMN_IDENTITY &&
	       table_shows(table, column);
}

static bool shows_cgroup(const struct table *table)
{
	return shows_key(table, "cgroup") || shows_key(table, "unit") ||
	       shows_key(table, "container");
}

bool identity_shows_instance(const struct table *table)
{
	return shows_key(table, "instance");
}

void identity_show_instances(const struct analysis *analysis, struct table *table)
{
	g_autoptr(GString) keys_in_use = g_string_new(NULL);
	const int column = table_column(table, "instance");
	struct column before[MAX_COLUMNS];

	if (column < 0 || !(table->columns[column].flags & COLUMN_OPTIONAL) ||
	    !analysis_has(analysis, TRACE_HAS_INSTANCES))
		return;
	for (u32 i = 0; i < table->nr_keys; i++) {
		const char *name = table->columns[table->shown[i]].name;

		g_string_append_printf(keys_in_use, "%s%s%s", i ? "," : "", name,
				       !strcmp(name, "object") ? ",instance" : "");
	}
	/* Grouping would bring the keys that text leaves out into view. */
	memcpy(before, table->columns, sizeof(before));
	table_group_by(table, keys_in_use->str, NULL);
	memcpy(table->columns, before, sizeof(before));
	table->instances = INSTANCES_FEW;
}

bool identity_is_process_key(const struct column *column)
{
	return column->flags & COLUMN_IDENTITY &&
	       keys[column->identity_key].in_views_of == IDENTITY_THREAD;
}

bool identity_shows_process(const struct table *table)
{
	for (u32 i = 0; i < table->nr_keys; i++)
		if (identity_is_process_key(&table->columns[table->shown[i]]))
			return true;
	return false;
}

void identity_add_notes(const struct analysis *analysis, struct table *table)
{
	const struct filter *filter = &analysis->filter;
	const struct processes *processes = analysis->names->processes;
	const bool wants_commands = shows_key(table, "command");
	const bool imported_commands = result_property(analysis->result, "processes_found");
	const bool wants_cgroups = shows_cgroup(table) || filter->units->wanted->len ||
				   filter->cgroups->wanted->len;

	if (!processes->has_records && ((wants_commands && !imported_commands) || wants_cgroups))
		note(table->notes, "%s, units and containers are not known: %s.",
		     imported_commands ? "Cgroups" : "Command lines, cgroups",
		     result_is_import(analysis->result) ?
			     "an imported trace does not have them" :
			     "the pwrread or the module that made this result did not record them");
	else if (wants_commands && result_property(analysis->result, "command_lines"))
		note(table->notes, "Command lines were left out, with --no-command-lines.");
	if (identity_shows_instance(table) && !analysis_has(analysis, TRACE_HAS_INSTANCES))
		note(table->notes, "Instances are not known: %s.",
		     result_had_no_module(analysis->result) ?
			     "only the module can find them" :
		     result_is_import(analysis->result) ?
			     "an imported trace does not have them" :
			     "the pwrread or the module that made this result did not record them");
	if (processes->is_cut && (filter->by_process || identity_shows_process(table)))
		note(table->notes,
		     "The result has too many processes to load, so its later execs, moves and new processes are not followed. Record a shorter time.");
}

/* NULL unless the table shows code that is yet to be found. Finding it reads more of the result. */
static const struct code_parts *find_code(const struct analysis *analysis,
					  const struct table *table, const struct identity *who)
{
	const struct code_parts *parts;
	bool is_shown = false;

	for (u32 i = 0; i < table->nr_keys; i++) {
		const struct column *column = &table->columns[table->shown[i]];

		is_shown |= column->flags & COLUMN_IDENTITY &&
			    (keys[column->identity_key].value == code_of ||
			     keys[column->identity_key].value == code_at_of);
	}
	if (!is_shown || who->code)
		return NULL;
	parts = who->site ? program_code_of_site(analysis, who->site) :
			    program_code_of_cause(analysis, who->thread, who->cause);
	program_code_note(parts, process_of(who)->name ?: cause_of(who)->owner, table->notes);
	return parts;
}

static void fill_keys(const struct analysis *analysis, const struct table *table, struct cell *row,
		      struct identity who, const struct code_parts *parts, u32 part)
{
	who.table = table;
	if (parts)
		who.code = &parts->parts[part];
	for (u32 i = 0; i < table->nr_columns; i++)
		if (table->columns[i].flags & COLUMN_IDENTITY)
			row[i] = keys[table->columns[i].identity_key].value(analysis, &who);
}

void identity_fill(const struct analysis *analysis, const struct table *table, struct cell *row,
		   const struct identity *identity)
{
	fill_keys(analysis, table, row, *identity, find_code(analysis, table, identity), 0);
}

void identity_add_row(const struct analysis *analysis, struct table *table, struct cell *row,
		      const struct identity *identity)
{
	const struct code_parts *parts = find_code(analysis, table, identity);
	struct cell part[MAX_COLUMNS];

	if (!parts || parts->count == 1) {
		fill_keys(analysis, table, row, *identity, parts, 0);
		table_add(table, row);
		return;
	}
	for (u32 i = 0; i < parts->count; i++) {
		if (!code_row_divide(table, row, parts, i, part))
			continue;
		fill_keys(analysis, table, part, *identity, parts, i);
		table_add(table, part);
	}
}
