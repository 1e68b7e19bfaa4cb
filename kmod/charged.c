// SPDX-License-Identifier: GPL-2.0
/* No exported vmalloc() takes both flags and a node, so the pages are allocated here and mapped. */
#include "charged.h"

#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

/* The cgroup's OOM killer might choose the very job that is being measured. */
#define CHARGED_GFP (GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

void *pwr_charged_alloc(size_t bytes, int node)
{
	const unsigned int count = DIV_ROUND_UP(bytes, PAGE_SIZE);
	struct page **pages = kvmalloc_array(count, sizeof(*pages), GFP_KERNEL);
	unsigned int taken;
	void *memory;

	if (!pages)
		return NULL;
	for (taken = 0; taken < count && !fatal_signal_pending(current); taken++) {
		pages[taken] = alloc_pages_node(node, CHARGED_GFP, 0);
		if (!pages[taken])
			break;
		cond_resched();
	}
	memory = taken == count ? vmap(pages, count, VM_MAP, PAGE_KERNEL) : NULL;
	while (!memory && taken)
		__free_page(pages[--taken]);
	kvfree(pages);
	return memory;
}

void pwr_charged_free(void *memory, size_t bytes)
{
	struct page *page, *next;
	LIST_HEAD(pages);

	if (!memory)
		return;
	for (size_t done = 0; done < bytes; done += PAGE_SIZE)
		list_add(&vmalloc_to_page(memory + done)->lru, &pages);
	vunmap(memory);
	list_for_each_entry_safe(page, next, &pages, lru) {
		list_del(&page->lru);
		__free_page(page);
		cond_resched();
	}
}

unsigned long pwr_charged_room(void)
{
	unsigned long pages = si_mem_available();

#ifdef CONFIG_MEMCG
	rcu_read_lock();
	for (struct mem_cgroup *group = mem_cgroup_disabled() ? NULL :
								mem_cgroup_from_task(current);
	     group; group = parent_mem_cgroup(group))
		pages = min(pages, READ_ONCE(group->memory.max));
	rcu_read_unlock();
#endif
	return pages << PAGE_SHIFT;
}
