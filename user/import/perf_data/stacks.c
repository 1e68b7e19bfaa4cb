// SPDX-License-Identifier: GPL-2.0
/* A sample's callers: from the kernel's chain, the CPU's branch records or a copy of the stack. */
#include "import/perf_data/recording.h"

/* perf's numbers for the registers, in the order of enum pwr_user_word; -1 for none. */
static const struct {
	const char *arch;
	int numbers[PWR_USER_STACK];
} unwound[] = {
	{ "x86_64", { 8, 7, 6, -1 } },
	{ "aarch64", { 32, 31, 29, 30 } },
};

struct part {
	u64 frames[PWR_SAMPLE_MAX_FRAMES];
	u32 count;
};

static inline void push(struct part *part, u64 address)
{
	if (part->count < PWR_SAMPLE_MAX_FRAMES)
		part->frames[part->count++] = address;
}

/* Marks in the chain say whose the next addresses are. Those of guests are left out. */
static void read_chain(struct bytes chain, struct part *first, struct part *kernel,
		       struct part *user)
{
	for (struct part *part = first; chain.left;) {
		const u64 entry = take_u64(&chain);

		if (entry >= PERF_CONTEXT_MAX)
			part = entry == PERF_CONTEXT_KERNEL ? kernel :
			       entry == PERF_CONTEXT_USER   ? user :
							      NULL;
		else if (part && entry)
			push(part, entry);
	}
}

/* Each record is a call that has not returned. Its source is the call, not what follows it. */
static void read_calls(struct bytes branches, struct part *user)
{
	if (!user->count || !branches.left)
		return;
	user->count = 1;
	while (branches.left) {
		struct bytes branch = take_bytes(&branches, BRANCH_BYTES);

		push(user, take_u64(&branch) + 1);
	}
}

static bool read_registers(const struct recording *recording, u64 saved, struct bytes registers,
			   u64 words[PWR_USER_STACK])
{
	for (size_t arch = 0; arch < G_N_ELEMENTS(unwound) && registers.left; arch++) {
		if (strcmp(unwound[arch].arch, recording->machine.arch) != 0)
			continue;
		for (int i = 0; i < PWR_USER_STACK; i++) {
			const int number = unwound[arch].numbers[i];
			struct bytes in = registers;

			words[i] = 0;
			if (number < 0 || !(saved >> number & 1))
				continue;
			take_array(&in, __builtin_popcountll(saved & ((1ULL << number) - 1)),
				   sizeof(u64));
			words[i] = take_u64(&in);
		}
		return words[PWR_USER_IP] && words[PWR_USER_SP];
	}
	return false;
}

/* Keeps what the module would: the words that point at code, or further up the stack. */
static bool read_stack_copy(struct recording *recording, const struct recorded_event *event,
			    const struct sample_parts *parts, struct part *user)
{
	struct bytes stack = parts->stack;
	u64 words[PWR_USER_STACK];

	if (!read_registers(recording, event->user_registers, parts->registers, words)) {
		recording_leaves_out(recording, "copies of stacks other than x86-64's and arm64's");
		return false;
	}
	memcpy(user->frames, words, sizeof(words));
	user->count = PWR_USER_STACK;
	for (u64 slot = 0; stack.left >= sizeof(u64) && user->count < PWR_SAMPLE_MAX_FRAMES;
	     slot++) {
		/* On arm64 the upper bits of a return address may hold its signature. */
		const u64 word = take_u64(&stack) & ((1ULL << PWR_USER_VALUE_BITS) - 1);
		const u64 height = word - words[PWR_USER_SP];

		if ((height > slot * sizeof(u64) && height < parts->stack.left) ||
		    mappings_may_hold(recording->mappings, word))
			push(user, slot << PWR_USER_VALUE_BITS | word);
	}
	return true;
}

static bool is_in_kernel(const struct perf_record *record)
{
	if (record_mode(record) == PERF_RECORD_MISC_CPUMODE_UNKNOWN)
		return (s64)record->ip < 0;
	return record_mode(record) == PERF_RECORD_MISC_KERNEL;
}

void call_chain_read(struct recording *recording, const struct perf_record *record,
		     const struct sample_parts *parts, struct call_chain *chain)
{
	const struct recorded_event *event = record->event;
	struct part kernel, user, *own = is_in_kernel(record) ? &kernel : &user;

	kernel.count = 0;
	user.count = 0;
	chain->flags = 0;
	if (record_mode(record) <= PERF_RECORD_MISC_USER) {
		read_chain(parts->chain, own, &kernel, &user);
		/* A precise event's chain starts where its interrupt came, which may be in the kernel. */
		if (own == &user)
			kernel.count = 0;
		if (parts->stack.left && user.count <= 1 &&
		    read_stack_copy(recording, event, parts, &user))
			chain->flags = PWR_SAMPLE_USER_WORDS;
		if (!own->count ||
		    (event->sample_type & PERF_SAMPLE_IP && !(chain->flags && own == &user)))
			own->frames[0] = record->ip;
		own->count = MAX(own->count, 1);
		if (event->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK && !chain->flags)
			read_calls(parts->branches, &user);
	}
	chain->nr_kernel = kernel.count;
	chain->nr_user = user.count;
	memcpy(chain->frames, kernel.frames, kernel.count * sizeof(u64));
	memcpy(chain->frames + kernel.count, user.frames, user.count * sizeof(u64));
}
