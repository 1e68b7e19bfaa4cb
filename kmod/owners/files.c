// SPDX-License-Identifier: GPL-2.0
/*
 * Memory that belongs to an open file. A file stays open while its table of descriptors is locked,
 * but what its driver keeps behind it may change, and is read with care.
 */
#include <linux/fdtable.h>
#include <linux/kallsyms.h>
#include <linux/net.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>
#include <net/sock.h>
#include <sound/core.h>
#include <sound/pcm.h>

#include "owners/search.h"

#define FILES_PER_LOCKING 128
#define SPARE_PIDS 256 /* for processes that start between counting and copying */

struct walk {
	struct pwr_search *search;
	struct task_struct *task;
	unsigned int files_left; /* until the lock is dropped */
	struct pwr_owner owner; /* the file at hand */
	u64 serial;
	char symbol[KSYM_SYMBOL_LEN];
};

static struct pwr_question *first_in(const struct pwr_search *search, struct pwr_range range)
{
	const unsigned int i = pwr_first_at_or_above(search->questions, search->count,
						     sizeof(*search->questions), range.start);

	return i < search->count && pwr_range_has(range, search->questions[i].address) ?
		       &search->questions[i] :
		       NULL;
}

/*
 * Processes come oldest first, and of those that share a file, the oldest probably opened it. But
 * process 1 keeps the sockets of its services. Memory that several files lead to is none's own.
 */
static void answer(const struct walk *walk, struct pwr_question *question)
{
	struct pwr_owner_query *query = question->query;

	if (query->owner.kind && query->serial != walk->serial) {
		query->owner = (struct pwr_owner){ .fd = -1, .cpu = -1 };
		question->is_closed = true;
	} else if (!query->owner.kind || query->owner.pid == 1) {
		query->owner = walk->owner;
		query->serial = walk->serial;
	}
}

static void answer_all_in(struct walk *walk, struct pwr_range range, enum pwr_owner_kind kind)
{
	const struct pwr_question *end = walk->search->questions + walk->search->count;
	struct pwr_question *question = first_in(walk->search, range);

	walk->owner.kind = kind;
	walk->owner.pid = walk->task->tgid;
	strscpy_pad(walk->owner.comm, walk->task->comm, sizeof(walk->owner.comm));
	for (; question && question < end && pwr_range_has(range, question->address); question++)
		if (!question->is_closed)
			answer(walk, question);
}

static void name_socket(char *name, size_t size, const struct sock_common *common,
			const char *protocol)
{
	const u16 peer_port = ntohs(common->skc_dport);
	size_t length;

	memset(name, 0, size);
	length = scnprintf(name, size, "%s ", protocol);
	if (common->skc_family == AF_INET) {
		length += scnprintf(name + length, size - length, "%pI4:%u", &common->skc_rcv_saddr,
				    common->skc_num);
		if (peer_port)
			scnprintf(name + length, size - length, "->%pI4:%u", &common->skc_daddr,
				  peer_port);
#if IS_ENABLED(CONFIG_IPV6)
	} else if (common->skc_family == AF_INET6) {
		length += scnprintf(name + length, size - length, "[%pI6c]:%u",
				    &common->skc_v6_rcv_saddr, common->skc_num);
		if (peer_port)
			scnprintf(name + length, size - length, "->[%pI6c]:%u",
				  &common->skc_v6_daddr, peer_port);
#endif
	} else {
		scnprintf(name + length, size - length, "socket");
	}
}

static void visit_socket(struct walk *walk, const struct file *file, const struct socket *socket)
{
	char protocol_name[sizeof_field(struct proto, name)];
	const struct proto *protocol;
	struct sock_common common;
	const struct sock *sock;
	struct pwr_range range;
	unsigned int size;

	if (!pwr_peek_field(&sock, socket, sk) ||
	    !pwr_peek_field(&protocol, sock, sk_prot_creator) ||
	    !pwr_peek_field(&size, protocol, obj_size))
		return;
	range = (struct pwr_range){ (unsigned long)sock, size };
	if (!first_in(walk->search, range) || !pwr_peek_field(&common, sock, __sk_common))
		return;
	pwr_peek_string(protocol_name, protocol->name, sizeof(protocol_name));
	string_lower(protocol_name, protocol_name);
	name_socket(walk->owner.name, sizeof(walk->owner.name), &common, protocol_name);
	walk->serial = file_inode(file)->i_ino;
	answer_all_in(walk, range, PWR_OWNER_SOCKET);
}

/* The sound core is a module that we must not depend on, so its files are known by a name. */
static bool is_sound_stream(struct walk *walk, const struct file *file)
{
	const struct inode *inode = file_inode(file);

	if (!IS_ENABLED(CONFIG_SND_PCM) || !S_ISCHR(inode->i_mode) ||
	    imajor(inode) != CONFIG_SND_MAJOR)
		return false;
	sprint_symbol_no_offset(walk->symbol, (unsigned long)file->f_op->release);
	walk->symbol[strcspn(walk->symbol, ". ")] = '\0';
	return !strcmp(walk->symbol, "snd_pcm_release");
}

/* A stream has the core's state, and what its driver keeps while it is open. */
static void visit_sound_stream(struct walk *walk, const struct snd_pcm_file *file)
{
	const struct snd_pcm_substream *stream;
	const struct snd_pcm_runtime *runtime;
	int card_number, device, direction;
	const struct snd_card *card;
	const struct snd_pcm *pcm;
	unsigned long data;

	if (!pwr_peek_field(&stream, file, substream) ||
	    !pwr_peek_field(&direction, stream, stream) || !pwr_peek_field(&pcm, stream, pcm) ||
	    !pwr_peek_field(&device, pcm, device) || !pwr_peek_field(&card, pcm, card) ||
	    !pwr_peek_field(&card_number, card, number))
		return;
	memset(walk->owner.name, 0, sizeof(walk->owner.name));
	snprintf(walk->owner.name, sizeof(walk->owner.name), "pcmC%dD%d%c", card_number, device,
		 direction == SNDRV_PCM_STREAM_PLAYBACK ? 'p' : 'c');
	answer_all_in(walk, (struct pwr_range){ (unsigned long)stream, sizeof(*stream) },
		      PWR_OWNER_SOUND);
	if (!pwr_peek_field(&runtime, stream, runtime) ||
	    !pwr_peek_field(&data, runtime, private_data))
		return;
	/* Data in the middle of an allocation is one stream's part of a whole card's. */
	if (data && pwr_allocation_of(data).start == data)
		answer_all_in(walk, pwr_allocation_of(data), PWR_OWNER_SOUND);
}

static void visit_private_data(struct walk *walk, const struct file *file, unsigned long data)
{
	struct pwr_range range = pwr_allocation_of(data);

	if (range.start != data)
		range = (struct pwr_range){ data, 1 };
	if (!first_in(walk->search, range))
		return;
	pwr_peek_string(walk->owner.name, READ_ONCE(file->f_path.dentry->d_name.name),
			sizeof(walk->owner.name));
	if (walk->owner.name[0])
		answer_all_in(walk, range, PWR_OWNER_FILE);
}

/* Returns the descriptor at which to go on, if it is time to drop the locks. */
static int visit_file(const void *context, struct file *file, unsigned int fd)
{
	struct walk *walk = (struct walk *)context;
	const void *data = READ_ONCE(file->private_data);

	walk->owner.fd = fd;
	walk->serial = (unsigned long)file;
	if (data && pwr_is_socket(file))
		visit_socket(walk, file, data);
	else if (data && is_sound_stream(walk, file))
		visit_sound_stream(walk, data);
	else if (data)
		visit_private_data(walk, file, (unsigned long)data);
	return --walk->files_left ? 0 : fd + 1;
}

static void visit_process(struct walk *walk, pid_t pid)
{
	int fd = 0;

	do {
		walk->files_left = FILES_PER_LOCKING;
		rcu_read_lock();
		walk->task = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_TGID);
		if (walk->task) {
			task_lock(walk->task);
			fd = iterate_fd(walk->task->files, fd, visit_file, walk);
			task_unlock(walk->task);
		}
		rcu_read_unlock();
		cond_resched();
	} while (walk->task && fd && !fatal_signal_pending(current));
}

/* Returns how many there are, which may be more than room. */
static unsigned int list_processes(pid_t *pids, unsigned int room)
{
	const struct task_struct *task;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_process(task) {
		if (task->flags & PF_KTHREAD)
			continue;
		if (count < room)
			pids[count] = task->tgid;
		count++;
	}
	rcu_read_unlock();
	return count;
}

int pwr_find_files(struct pwr_search *search)
{
	const unsigned int room = list_processes(NULL, 0) + SPARE_PIDS;
	pid_t *pids = kvmalloc_array(room, sizeof(*pids), GFP_KERNEL);
	struct walk *walk = kzalloc(sizeof(*walk), GFP_KERNEL);
	int err = pids && walk ? 0 : -ENOMEM;

	if (!err) {
		const unsigned int count = list_processes(pids, room);

		walk->search = search;
		walk->owner.cpu = -1;
		for (unsigned int i = 0; i < min(count, room) && !err; i++) {
			visit_process(walk, pids[i]);
			err = fatal_signal_pending(current) ? -EINTR : 0;
		}
	}
	pwr_for_each_question(question, search)
		question->is_closed |= question->query->owner.kind != PWR_OWNER_UNKNOWN;
	kfree(walk);
	kvfree(pids);
	return err;
}
