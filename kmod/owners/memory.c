// SPDX-License-Identifier: GPL-2.0
#include "owners/memory.h"

#include <linux/kasan.h>
#include <linux/log2.h>
#include <linux/memory_hotplug.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#define PAGE_WORDS (sizeof(struct page) / sizeof(long))
#define TEST_OBJECTS 16
#define MAX_ORDER_OF_OBJECT 10

/* Learnt from test allocations, since struct slab is private and differs between kernels. */
static struct {
	bool is_learnt;
	bool is_confirmed;
	unsigned int cache_word; /* where a slab's first page keeps its cache */
	bool is_packed; /* no red zones lie between the objects of a slab */
} layout;

bool pwr_peek_recent(void *to, const void *from, size_t size)
{
	long err;

	/* Reading freed memory is expected here, and the callers check what they get. */
	kasan_disable_current();
	err = copy_from_kernel_nofault(to, from, size);
	kasan_enable_current();
	return !err;
}

/* Memory that is offline, or a device's, may have a struct page that was never filled in. */
static bool is_ram(unsigned long address)
{
	return address >= PAGE_OFFSET && virt_addr_valid((void *)address) &&
	       pfn_to_online_page(PHYS_PFN(__pa(address)));
}

bool pwr_peek(void *to, unsigned long from, size_t size)
{
	return is_ram(from) && is_ram(from + size - 1) && pwr_peek_recent(to, (void *)from, size);
}

void pwr_peek_string(char *to, const char *from, size_t size)
{
	size_t length = 0;

	for (; from && length < size - 1; length++) {
		if (!pwr_peek_recent(&to[length], &from[length], 1)) {
			length = 0;
			break;
		}
		if (!to[length])
			break;
	}
	memset(to + length, 0, size - length);
}

/* The size of the objects in a slab, if that word of its page is a cache of kmalloc(); else 0. */
static unsigned int object_size(const struct page *head, unsigned int word)
{
	const unsigned long value = READ_ONCE(((const unsigned long *)head)[word]);

	for (int type = 0; value && type < NR_KMALLOC_TYPES; type++)
		for (int index = 0; index <= KMALLOC_SHIFT_HIGH; index++)
			if ((unsigned long)kmalloc_caches[type][index] == value)
				return kmem_cache_size(kmalloc_caches[type][index]);
	return 0;
}

struct pwr_range pwr_allocation_of(unsigned long address)
{
	const struct pwr_range unknown = { 0, 0 };
	unsigned long first, size, order;
	struct page *head;

	if (!is_ram(address))
		return unknown;
	head = virt_to_head_page((void *)address);
	first = (unsigned long)page_address(head);
	if (!PageSlab(head)) {
		order = compound_order(head);
		return order && order <= MAX_ORDER_OF_OBJECT &&
				       address - first < PAGE_SIZE << order ?
			       (struct pwr_range){ first, PAGE_SIZE << order } :
			       unknown;
	}
	size = object_size(head, layout.cache_word);
	/* kmalloc() promises this alignment, whatever debugging is on. */
	if (is_power_of_2(size))
		return (struct pwr_range){ round_down(address, size), size };
	if (!size || !layout.is_packed || is_kfence_address((void *)address))
		return unknown;
	return (struct pwr_range){ address - (address - first) % size, size };
}

/* The words of its page that name the right cache for a new object, as a mask. */
static unsigned long words_with_cache(size_t size)
{
	void *object = kmalloc(size, GFP_KERNEL);
	unsigned long words = 0;

	for (unsigned int word = 0; object && word < PAGE_WORDS; word++)
		if (object_size(virt_to_head_page(object), word) == pwr_kmalloc_size(size))
			words |= BIT(word);
	kfree(object);
	return words;
}

/* Whether the last byte of each of several new objects leads to that object's bounds. */
static bool finds_bounds(size_t size, gfp_t flags)
{
	void *objects[TEST_OBJECTS];
	bool is_right = true;

	for (int i = 0; i < TEST_OBJECTS; i++) {
		struct pwr_range found;

		objects[i] = kmalloc(size, flags);
		if (is_kfence_address(objects[i]))
			continue;
		found = pwr_allocation_of((unsigned long)objects[i] + size - 1);
		is_right &= objects[i] && found.start == (unsigned long)objects[i] &&
			    found.size == pwr_kmalloc_size(size);
	}
	for (int i = 0; i < TEST_OBJECTS; i++)
		kfree(objects[i]);
	return is_right;
}

static bool learn_layout(void)
{
	const unsigned long words = words_with_cache(128) & words_with_cache(512) &
				    words_with_cache(2048);

	if (!is_power_of_2(words))
		return false;
	layout.cache_word = __ffs(words);
	/* The test is of pwr_allocation_of() itself, so it starts by assuming the answer. */
	layout.is_packed = true;
	layout.is_packed = finds_bounds(96, GFP_KERNEL) && finds_bounds(192, GFP_KERNEL) &&
			   finds_bounds(96, GFP_KERNEL_ACCOUNT) &&
			   finds_bounds(192, GFP_KERNEL_ACCOUNT);
	return finds_bounds(256, GFP_KERNEL) && finds_bounds(4096, GFP_KERNEL_ACCOUNT) &&
	       finds_bounds(2 * KMALLOC_MAX_CACHE_SIZE, GFP_KERNEL | __GFP_NOWARN);
}

bool pwr_knows_allocator(void)
{
	static DEFINE_MUTEX(lock);

	mutex_lock(&lock);
	if (!layout.is_learnt)
		layout.is_confirmed = learn_layout();
	layout.is_learnt = true;
	mutex_unlock(&lock);
	return layout.is_confirmed;
}
