// SPDX-License-Identifier: GPL-2.0
#include "report/html/subjects.h"

#include "report/culprit_text.h"

/* Only so many culprits, the largest, get the verdict's sentences. */
#define EXPLAINED_CULPRITS 50

struct writing {
	struct subjects *subjects;
	struct json_object *object;
};

/* What is null is left out, which keeps the page small. */
static void put_text(struct writing to, const char *name, const char *text)
{
	if (text)
		json_put(to.object, name, page_text(to.subjects->page, text));
}

static void put_id(struct writing to, const char *name, u32 id)
{
	if (id)
		json_put(to.object, name, json_int(id));
}

static void put_subject(struct writing to, const char *name, enum subject_kind kind,
			const void *subject)
{
	if (subject)
		json_put(to.object, name, subject_number(to.subjects, kind, subject));
}

static void write_process(struct writing to, const void *subject)
{
	const struct process_identity *process = subject;

	put_id(to, "pid", process->pid);
	put_id(to, "parent", process->parent);
	put_text(to, "process", process->name);
	put_text(to, "command", process->command);
	put_text(to, "cgroup", process->cgroup);
	put_text(to, "unit", process->unit);
	put_text(to, "container", process->container);
}

static void write_thread(struct writing to, const void *subject)
{
	const struct thread *thread = subject;

	put_id(to, "pid", thread->pid);
	json_put(to.object, "tid", json_int(thread->tid));
	put_text(to, "comm", thread->comm);
	put_subject(to, "process", SUBJECT_PROCESS, thread->process);
}

static void write_cause(struct writing to, const void *subject)
{
	const struct cause *cause = subject;

	put_text(to, "reason", reason_names[cause->reason]);
	put_text(to, "object", cause->object);
	put_text(to, "owner", cause->owner);
	put_text(to, "module", cause->module);
	put_text(to, "armed_by", cause->armed_by);
	put_text(to, "armed_at", cause->armed_at);
	put_text(to, "instance", cause->instance);
	put_text(to, "detail", cause->detail);
	json_put(to.object, "stack", page_stack(to.subjects->page, cause->stack));
	put_subject(to, "holder", SUBJECT_PROCESS, cause->holder);
}

static void write_site(struct writing to, const void *subject)
{
	const struct timer_site *site = subject;

	put_text(to, "kind", site->kind);
	put_id(to, "pid", timer_site_pid(site));
	put_subject(to, "cause", SUBJECT_CAUSE, site->cause);
	put_subject(to, "process", SUBJECT_PROCESS, site->process);
}

static void write_location(struct writing to, const void *subject)
{
	const struct location *location = subject;
	g_autofree char *inlined = location->inlined ?
					   g_strjoinv("\n", (char **)location->inlined) :
					   NULL;

	put_text(to, "function", location->function);
	put_text(to, "module", location->module);
	put_text(to, "file", location->file);
	put_id(to, "line", location->line);
	json_put(to.object, "offset", json_int((s64)location->offset));
	json_put(to.object, "inlined", page_stack(to.subjects->page, inlined));
}

static void write_culprit(struct writing to, const void *subject)
{
	const struct analysis *analysis = to.subjects->analysis;
	const struct culprit *culprit = subject;
	const struct culprit_label label = culprit_label(culprit);
	g_autoptr(GPtrArray) lines = NULL;

	json_put(to.object, "canBeActedOn",
		 json_object_new_boolean(culprit_can_be_acted_on(culprit)));
	put_text(to, "name", label.name);
	put_text(to, "owner", label.owner);
	put_text(to, "source", label.source);
	put_subject(to, "process", SUBJECT_PROCESS, culprit->process);
	put_subject(to, "thread", SUBJECT_THREAD, culprit->thread);
	put_subject(to, "cause", SUBJECT_CAUSE, culprit->largest.cause);
	if (!analysis->duration_ns || !culprit_can_be_acted_on(culprit) ||
	    g_hash_table_size(to.subjects->numbers[SUBJECT_CULPRIT]) >= EXPLAINED_CULPRITS)
		return;
	lines = culprit_verdict(analysis, culprit);
	json_put(to.object, "lines", page_texts(to.subjects->page, lines));
}

static void write_root(struct writing to, const void *subject)
{
	const struct analysis *analysis = to.subjects->analysis;
	const struct chain_root *root = subject;
	const struct code_parts *parts = root->blamed ? NULL :
							program_code_of_site(analysis, root->site);
	g_autofree char *code = parts ? describe_code(parts->parts) : NULL;

	put_subject(to, "culprit", SUBJECT_CULPRIT, culprit_of_root(analysis, root));
	put_subject(to, "cause", SUBJECT_CAUSE, root->cause);
	put_subject(to, "thread", SUBJECT_THREAD, root->thread);
	/* A wait that serves several timers belongs to no one line. */
	put_text(to, "code", parts && parts->count == 1 ? code : NULL);
}

/* A subject refers only to those of earlier kinds. */
static const struct {
	const char *list;
	void (*write)(struct writing to, const void *subject);
} kinds[NR_SUBJECT_KINDS] = {
	[SUBJECT_PROCESS] = { "processes", write_process },
	[SUBJECT_THREAD] = { "threads", write_thread },
	[SUBJECT_CAUSE] = { "causes", write_cause },
	[SUBJECT_SITE] = { "sites", write_site },
	[SUBJECT_LOCATION] = { "locations", write_location },
	[SUBJECT_CULPRIT] = { "culprits", write_culprit },
	[SUBJECT_ROOT] = { "roots", write_root },
};

struct json_object *subject_number(struct subjects *subjects, enum subject_kind kind,
				   const void *subject)
{
	GHashTable *numbers = subjects->numbers[kind];
	void *number;

	if (!subject)
		return NULL;
	if (!g_hash_table_lookup_extended(numbers, subject, NULL, &number)) {
		struct json_object *object = json_object_new_object();

		kinds[kind].write((struct writing){ subjects, object }, subject);
		page_list_add(subjects->lists[kind], object);
		number = GUINT_TO_POINTER(g_hash_table_size(numbers));
		g_hash_table_insert(numbers, (void *)subject, number);
	}
	return json_int(GPOINTER_TO_UINT(number));
}

void subjects_begin(struct subjects *subjects, struct page *page, const struct analysis *analysis)
{
	const GPtrArray *culprits = culprits_folded(analysis);

	*subjects = (struct subjects){ page, analysis };
	for (int kind = 0; kind < NR_SUBJECT_KINDS; kind++) {
		subjects->lists[kind] = page_list_new(page);
		subjects->numbers[kind] = g_hash_table_new(NULL, NULL);
	}
	/* A culprit's number is its rank. */
	for (guint i = 0; i < culprits->len; i++)
		json_object_put(subject_number(subjects, SUBJECT_CULPRIT, culprits->pdata[i]));
}

void subjects_end(struct subjects *subjects, struct json_object *result)
{
	for (int kind = 0; kind < NR_SUBJECT_KINDS; kind++) {
		json_put(result, kinds[kind].list, page_list_end(subjects->lists[kind]));
		g_hash_table_unref(subjects->numbers[kind]);
	}
}
