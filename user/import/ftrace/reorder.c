// SPDX-License-Identifier: GPL-2.0
/* Records that come in order pass through a queue; only the others pay for a sorted tree. */
#include "import/ftrace/reorder.h"

#include "import/huge_pages.h"

#define NR_SLOTS (REORDER_WINDOW + 1)

G_STATIC_ASSERT(offsetof(struct ftrace_record, text) + sizeof(GString *) ==
		sizeof(struct ftrace_record));

struct reorder {
	struct ftrace_record *blank;
	u64 pushed;
	u32 first;
	u32 queued;
	u64 newest_ns;
	u32 nr_stragglers;
	GTree *stragglers;
	struct ftrace_record *slots; /* NR_SLOTS of them, which are taken in turn at first */
	struct ftrace_record **queue; /* of NR_SLOTS */
};

static int compare(const void *first, const void *second)
{
	const struct ftrace_record *a = first, *b = second;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static void take_new_slot(struct reorder *reorder)
{
	reorder->blank = &reorder->slots[reorder->pushed];
	reorder->blank->text = NULL;
}

struct reorder *reorder_new(void)
{
	struct reorder *reorder = g_new0(struct reorder, 1);

	reorder->slots = malloc_huge(NR_SLOTS * sizeof(*reorder->slots));
	reorder->queue = g_new(struct ftrace_record *, NR_SLOTS);
	take_new_slot(reorder);
	reorder->stragglers = g_tree_new(compare);
	return reorder;
}

void reorder_free(struct reorder *reorder)
{
	for (u32 i = 0; i < NR_SLOTS && i <= reorder->pushed; i++)
		if (reorder->slots[i].text)
			g_string_free(reorder->slots[i].text, TRUE);
	g_free(reorder->slots);
	g_free(reorder->queue);
	g_tree_unref(reorder->stragglers);
	g_free(reorder);
}

struct ftrace_record *reorder_blank(struct reorder *reorder)
{
	const size_t half = offsetof(struct ftrace_record, text) / 2;
	struct ftrace_record *record = reorder->blank;

	/* In one go, gcc would use 'rep stos', which takes longer to start than these to finish. */
	memset(record, 0, half);
	memset((u8 *)record + half, 0, half);
	record->sequence = reorder->pushed;
	return record;
}

static u32 wrapped(u32 place)
{
	return place < NR_SLOTS ? place : place - NR_SLOTS;
}

const struct ftrace_record *reorder_drain(struct reorder *reorder)
{
	struct ftrace_record *queued = reorder->queued ? reorder->queue[reorder->first] : NULL;
	GTreeNode *straggler = reorder->nr_stragglers ? g_tree_node_first(reorder->stragglers) :
							NULL;

	if (straggler && (!queued || compare(g_tree_node_key(straggler), queued) < 0)) {
		reorder->blank = g_tree_node_key(straggler);
		g_tree_remove(reorder->stragglers, reorder->blank);
		reorder->nr_stragglers--;
		return reorder->blank;
	}
	if (queued) {
		reorder->blank = queued;
		reorder->first = wrapped(reorder->first + 1);
		reorder->queued--;
	}
	return queued;
}

const struct ftrace_record *reorder_push(struct reorder *reorder)
{
	struct ftrace_record *record = reorder->blank;

	if (record->time_ns >= reorder->newest_ns) {
		reorder->newest_ns = record->time_ns;
		reorder->queue[wrapped(reorder->first + reorder->queued++)] = record;
	} else {
		g_tree_insert(reorder->stragglers, record, NULL);
		reorder->nr_stragglers++;
	}
	if (++reorder->pushed >= NR_SLOTS)
		return reorder_drain(reorder);
	take_new_slot(reorder);
	return NULL;
}
