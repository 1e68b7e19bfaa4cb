// SPDX-License-Identifier: GPL-2.0
#include <linux/filter.h>
#include <linux/netlink.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "capture/sideband/sideband.h"

#define KERNEL_GROUP 1
#define FOUR_LETTERS(a, b, c, d) ((a) << 24 | (b) << 16 | (c) << 8 | (d))

/* A message starts "ACTION@PATH". The filter keeps other devices from waking the reader. */
int uevents_open(void)
{
	static struct sock_filter instructions[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FOUR_LETTERS('o', 'n', 'l', 'i'), 3, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FOUR_LETTERS('a', 'd', 'd', '@'), 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 4),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FOUR_LETTERS('/', 'm', 'o', 'd'), 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog filter = { G_N_ELEMENTS(instructions), instructions };
	const struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_GROUP };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) ||
			bind(fd, (const struct sockaddr *)&address, sizeof(address)))) {
		close(fd);
		return -1;
	}
	return fd;
}

struct uevents uevents_read(int fd)
{
	struct uevents seen = { 0 };

	for (;;) {
		char start[64] = "";
		bool failed = recv(fd, start, sizeof(start) - 1, 0) < 0;

		if (failed && errno != ENOBUFS)
			return seen;
		/* After an overflow, either may have happened. */
		seen.cpu_online |= failed || g_str_has_prefix(start, "online@/devices/system/cpu/");
		seen.module_loaded |= failed || g_str_has_prefix(start, "add@/module/");
	}
}
