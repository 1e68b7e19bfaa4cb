// SPDX-License-Identifier: GPL-2.0
#include "symbols/files/proxy.h"

#include <limits.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

/* Without progress. Mounts often share a server, so after one has failed the others get less. */
#define PATIENCE_MS 1000
#define LATER_PATIENCE_MS 250
#define LONGEST_JOB_US (5 * (s64)G_USEC_PER_SEC)
/* A stuck proxy keeps its mount busy, so it is not left there for ever. */
#define LONGEST_STUCK_US (30 * (s64)G_USEC_PER_SEC)

/* In memory that the proxy shares. */
struct errand {
	proxy_job job;
	char path[PATH_MAX + 64];
	u64 answer[PROXY_ANSWER_BYTES / sizeof(u64)];
	int progress;
	int is_done;
};

struct silence {
	struct remote_mount mount;
	struct child proxy;
	s64 since_us;
};

/* Which mounts are silent is a fact about the machine, so the whole process shares it. */
static struct {
	struct child child;
	int socket;
	pid_t owner; /* the child's parent; 0 without a child */
	struct child_let_go let_go;
	GArray *new_pids;
	GSList *silences;
	u64 nr_refusals;
	struct errand *errand; /* only in the proxy */
} proxy;

union descriptor_message {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

static bool send_reply(int fd)
{
	union descriptor_message control = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
							 .cmsg_level = SOL_SOCKET,
							 .cmsg_type = SCM_RIGHTS } };
	const struct msghdr message = { .msg_iov = &(struct iovec){ (char[]){ 0 }, 1 },
					.msg_iovlen = 1,
					.msg_control = &control,
					.msg_controllen = fd < 0 ? 0 : sizeof(control) };

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	return sendmsg(STDIN_FILENO, &message, MSG_NOSIGNAL) == 1;
}

/* False if the proxy has died. */
static bool receive_reply(int *fd)
{
	union descriptor_message control = { 0 };
	struct msghdr message = { .msg_iov = &(struct iovec){ (char[]){ 0 }, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	if (recvmsg(proxy.socket, &message, MSG_CMSG_CLOEXEC) != 1)
		return false;
	if (message.msg_controllen)
		memcpy(fd, CMSG_DATA(&control.header), sizeof(*fd));
	return true;
}

static void serve(void *socket, void *errand)
{
	bool is_wanted = true;
	char byte;

	proxy.errand = errand;
	child_drop_inheritance(proxy.let_go, *(int *)socket);
	while (is_wanted && read(STDIN_FILENO, &byte, 1) == 1) {
		const int fd = proxy.errand->job(proxy.errand->path, proxy.errand->answer);

		g_atomic_int_set(&proxy.errand->is_done, true);
		is_wanted = send_reply(fd);
		if (fd >= 0)
			close(fd);
	}
}

void proxy_report_progress(void)
{
	if (proxy.errand)
		g_atomic_int_inc(&proxy.errand->progress);
}

static bool start_proxy(void)
{
	int sockets[2];
	bool ok;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
		return false;
	ok = child_start(&proxy.child, serve, &sockets[1], sizeof(struct errand), 0, NULL);
	close(sockets[1]);
	if (!ok) {
		close(sockets[0]);
		child_clear(&proxy.child);
		return false;
	}
	proxy.socket = sockets[0];
	proxy.owner = getpid();
	if (!proxy.new_pids)
		proxy.new_pids = g_array_new(false, false, sizeof(u32));
	g_array_append_val(proxy.new_pids, proxy.child.pid);
	return true;
}

static void part_with_proxy(void)
{
	close(proxy.socket);
	proxy.owner = 0;
}

static void end_proxy(void)
{
	if (proxy.owner != getpid())
		return;
	part_with_proxy();
	child_discard(&proxy.child);
}

static void forget_past_silences(void)
{
	for (GSList **link = &proxy.silences; *link;) {
		struct silence *silence = (*link)->data;
		struct errand *errand = silence->proxy.answer;

		if (!g_atomic_int_get(&errand->is_done) && !child_has_ended(&silence->proxy)) {
			link = &(*link)->next;
			continue;
		}
		child_discard(&silence->proxy);
		g_free(silence);
		*link = g_slist_delete_link(*link, *link);
	}
}

static bool mount_is_silent(const struct remote_mount *mount)
{
	forget_past_silences();
	for (const GSList *link = proxy.silences; link; link = link->next)
		if (((const struct silence *)link->data)->mount.device == mount->device)
			return true;
	return false;
}

char *silent_mounts(void)
{
	g_autoptr(GString) names = g_string_new(NULL);

	forget_past_silences();
	for (const GSList *link = proxy.silences; link; link = link->next)
		g_string_append_printf(names, "%s%s", names->len ? ", " : "",
				       ((const struct silence *)link->data)->mount.name);
	return names->len ? g_strdup(names->str) : NULL;
}

static bool await_reply(struct errand *errand)
{
	const s64 until_us = g_get_monotonic_time() + LONGEST_JOB_US;
	struct pollfd reply = { proxy.socket, POLLIN };
	int progress, ready;

	do {
		progress = g_atomic_int_get(&errand->progress);
		ready = poll(&reply, 1, proxy.silences ? LATER_PATIENCE_MS : PATIENCE_MS);
	} while (ready <= 0 && (ready < 0 || progress != g_atomic_int_get(&errand->progress)) &&
		 g_get_monotonic_time() < until_us);
	return ready > 0;
}

static struct proxy_reply refuse(void)
{
	proxy.nr_refusals++;
	return (struct proxy_reply){ .is_silent = true, .fd = -1 };
}

struct proxy_reply proxy_run_with(const struct remote_mount *mount, proxy_job job, const char *path,
				  u64 argument)
{
	struct proxy_reply reply = { .fd = -1 };
	struct errand *errand;
	bool is_alive;

	if (mount_is_silent(mount))
		return refuse();
	if (proxy.owner != getpid() && !start_proxy())
		return reply;
	errand = proxy.child.answer;
	*errand = (struct errand){ job, .answer = { argument } };
	g_strlcpy(errand->path, path, sizeof(errand->path));
	is_alive = send(proxy.socket, "", 1, MSG_NOSIGNAL) == 1;
	if (is_alive && !await_reply(errand)) {
		const struct silence silence = { *mount, proxy.child, g_get_monotonic_time() };

		proxy.silences = g_slist_append(proxy.silences,
						g_memdup2(&silence, sizeof(silence)));
		part_with_proxy();
		return refuse();
	}
	if (is_alive && receive_reply(&reply.fd))
		memcpy(reply.answer, errand->answer, sizeof(reply.answer));
	else
		end_proxy();
	return reply;
}

struct proxy_reply proxy_run(const struct remote_mount *mount, proxy_job job, const char *path)
{
	return proxy_run_with(mount, job, path, 0);
}

u64 proxy_nr_refusals(void)
{
	return proxy.nr_refusals;
}

void proxy_set_let_go(struct child_let_go let_go)
{
	proxy.let_go = let_go;
}

GArray *proxy_take_pids(void)
{
	return g_steal_pointer(&proxy.new_pids) ?: g_array_new(false, false, sizeof(u32));
}

void proxy_rest(void)
{
	end_proxy();
	for (const GSList *link = proxy.silences; link; link = link->next) {
		const struct silence *silence = link->data;

		if (g_get_monotonic_time() - silence->since_us > LONGEST_STUCK_US)
			child_kill(&silence->proxy);
	}
}
