/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stand-ins for what the libraries and headers of Debian 11, Ubuntu 22.04 and RHEL 9 lack. The
 * build includes this file in every source on such a system, which it tells by a GLib before 2.74.
 */
#ifndef PWR_OLD_LIBRARIES_H
#define PWR_OLD_LIBRARIES_H

#include <glib.h>
#include <linux/perf_event.h>
#include <malloc.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef PERF_PMU_TYPE_SHIFT
#define PERF_PMU_TYPE_SHIFT 32
#define PERF_HW_EVENT_MASK 0xffffffff
#endif

#if !__GLIBC_PREREQ(2, 33)
/* Each figure wraps round at 4 GiB. */
struct mallinfo2 {
	size_t uordblks;
	size_t hblkhd;
};

static inline struct mallinfo2 mallinfo2(void)
{
	const struct mallinfo heap = mallinfo();

	return (struct mallinfo2){ (unsigned int)heap.uordblks, (unsigned int)heap.hblkhd };
}
#endif

#if !__GLIBC_PREREQ(2, 34)
static inline void closefrom(int lowest)
{
	if (syscall(__NR_close_range, lowest, ~0U, 0) == 0)
		return;
	for (long fd = sysconf(_SC_OPEN_MAX) - 1; fd >= lowest; fd--)
		close((int)fd);
}
#endif

/* Every array gets a NULL behind its last element, though only for as long as it grows. */
static inline void ptr_array_terminate(GPtrArray *array)
{
	g_ptr_array_add(array, NULL);
	array->len--;
}

static inline void ptr_array_add_terminated(GPtrArray *array, void *element)
{
	g_ptr_array_add(array, element);
	ptr_array_terminate(array);
}
#define g_ptr_array_add ptr_array_add_terminated

static inline GPtrArray *g_ptr_array_new_null_terminated(guint room, GDestroyNotify free_element,
							 gboolean terminated)
{
	GPtrArray *array = g_ptr_array_new_full(room, free_element);

	ptr_array_terminate(array);
	return array;
}

#if !GLIB_CHECK_VERSION(2, 70, 0)
#define g_spawn_check_wait_status g_spawn_check_exit_status
#endif

#if !GLIB_CHECK_VERSION(2, 68, 0)
static inline void *g_memdup2(const void *bytes, gsize size)
{
	return bytes && size ? memcpy(g_malloc(size), bytes, size) : NULL;
}

/* A limit of 0 replaces all. The text to find must not be empty. */
static inline void g_string_replace(GString *text, const char *find, const char *with, guint limit)
{
	g_auto(GStrv) parts = g_strsplit(text->str, find, limit ? (int)limit + 1 : -1);
	g_autofree char *joined = g_strjoinv(with, parts);

	g_string_assign(text, joined);
}

/* A node is its key, which is kept until the next call. */
typedef void *GTreeNode;
#define g_tree_node_key(node) (*(node))

static inline gboolean tree_take_key(void *key, void *value, void *node)
{
	*(GTreeNode *)node = key;
	return TRUE;
}

static inline GTreeNode *g_tree_node_first(GTree *tree)
{
	static _Thread_local GTreeNode first;

	g_tree_foreach(tree, tree_take_key, &first);
	return g_tree_nnodes(tree) ? &first : NULL;
}

typedef GPtrArray GStrvBuilder;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GStrvBuilder, g_ptr_array_unref)

static inline GStrvBuilder *g_strv_builder_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

static inline void g_strv_builder_add(GStrvBuilder *builder, const char *text)
{
	g_ptr_array_add(builder, g_strdup(text));
}

static inline char **g_strv_builder_end(GStrvBuilder *builder)
{
	ptr_array_terminate(builder);
	return (char **)g_ptr_array_steal(builder, NULL);
}
#endif

#endif
