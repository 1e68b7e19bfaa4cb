// SPDX-License-Identifier: GPL-2.0
#include "symbols/files/memo.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/files/proxy.h"

#define MAX_OPEN_FILES 256
#define MAX_OBJECTS 64
#define MAX_AGE 10

struct outcome {
	int fd; /* or -1 */
	struct timespec modified;
	u32 age;
};

struct object {
	void *data;
	GDestroyNotify destroy;
	u32 age;
};

static GHashTable *outcomes, *objects; /* by key */
static u32 nr_open;

static void free_outcome(void *data)
{
	struct outcome *outcome = data;

	if (outcome->fd >= 0) {
		close(outcome->fd);
		nr_open--;
	}
	g_free(outcome);
}

static void free_object(void *data)
{
	struct object *object = data;

	if (object->data)
		object->destroy(object->data);
	g_free(object);
}

void memo_enable(void)
{
	if (outcomes)
		return;
	outcomes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_outcome);
	objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_object);
}

static struct timespec modified_at(int fd)
{
	struct stat status;

	return fd < 0 || fstat(fd, &status) ? (struct timespec){ 0 } : status.st_mtim;
}

static bool was_rewritten(const struct outcome *outcome)
{
	const struct timespec now = modified_at(outcome->fd);

	return now.tv_sec != outcome->modified.tv_sec || now.tv_nsec != outcome->modified.tv_nsec;
}

static int duplicate(int fd)
{
	return fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

bool memo_recall(struct memo_search *search, int *fd, const char *key_format, ...)
{
	struct outcome *outcome;
	va_list args;

	*search = (struct memo_search){ NULL, proxy_nr_refusals() };
	if (!outcomes)
		return false;
	va_start(args, key_format);
	search->key = g_strdup_vprintf(key_format, args);
	va_end(args);
	outcome = g_hash_table_lookup(outcomes, search->key);
	if (!outcome || was_rewritten(outcome))
		return false;
	g_clear_pointer(&search->key, g_free);
	outcome->age = 0;
	*fd = duplicate(outcome->fd);
	return true;
}

int memo_keep(struct memo_search *search, int fd)
{
	g_autofree char *key = g_steal_pointer(&search->key);
	struct outcome outcome;

	/* A mount that was silent may have the file once it answers again. */
	if (!key || (fd < 0 && search->nr_refusals != proxy_nr_refusals()) ||
	    (fd >= 0 && nr_open >= fd_share(MAX_OPEN_FILES)))
		return fd;
	outcome = (struct outcome){ duplicate(fd), modified_at(fd) };
	nr_open += outcome.fd >= 0;
	g_hash_table_insert(outcomes, g_steal_pointer(&key), g_memdup2(&outcome, sizeof(outcome)));
	return fd;
}

char *memo_stamp(int fd)
{
	struct stat status;

	if (!outcomes || fd < 0 || fstat(fd, &status))
		return NULL;
	return g_strdup_printf("%llu %llu %lld %lld.%09ld", (u64)status.st_dev, (u64)status.st_ino,
			       (s64)status.st_size, (s64)status.st_mtim.tv_sec,
			       status.st_mtim.tv_nsec);
}

void memo_put(const char *key, void *data, GDestroyNotify destroy)
{
	const struct object object = { data, destroy };

	if (key && g_hash_table_size(objects) < fd_share(MAX_OBJECTS))
		g_hash_table_insert(objects, g_strdup(key), g_memdup2(&object, sizeof(object)));
	else
		destroy(data);
}

void *memo_take(const char *key)
{
	struct object *object = key ? g_hash_table_lookup(objects, key) : NULL;
	void *data = object ? g_steal_pointer(&object->data) : NULL;

	if (object)
		g_hash_table_remove(objects, key);
	return data;
}

static gboolean is_object_too_old(void *key, void *data, void *unused)
{
	struct object *object = data;

	return ++object->age > MAX_AGE;
}

/* A search that found nothing holds no file, and is the dearest to repeat, so it is kept longer. */
static gboolean grow_older(void *key, void *data, void *unused)
{
	struct outcome *outcome = data;

	return ++outcome->age > (outcome->fd < 0 ? 100 * MAX_AGE : MAX_AGE);
}

void memo_age(void)
{
	if (!outcomes)
		return;
	g_hash_table_foreach_remove(outcomes, grow_older, NULL);
	g_hash_table_foreach_remove(objects, is_object_too_old, NULL);
}
