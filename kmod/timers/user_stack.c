// SPDX-License-Identifier: GPL-2.0
#include "timers/user_stack.h"

#include <linux/pgtable.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "compat.h"
#include "timers/stack_match.h"

#define SEARCHED_WORDS 96

#ifdef CONFIG_X86_64

#define NOT_EXECUTABLE _PAGE_NX

static void copy_registers(u64 *out, const struct pt_regs *regs)
{
	const u64 by_dwarf_number[] = {
		regs->ax,  regs->dx,  regs->cx,	 regs->bx,  regs->si,  regs->di,
		regs->bp,  regs->sp,  regs->r8,	 regs->r9,  regs->r10, regs->r11,
		regs->r12, regs->r13, regs->r14, regs->r15, regs->ip,
	};

	memcpy(out, by_dwarf_number, sizeof(by_dwarf_number));
}

/* The length of a call through a register or memory (opcode FF /2), or 0. */
static unsigned int indirect_call_length(u8 modrm, u8 sib)
{
	unsigned int mod = modrm >> 6, rm = modrm & 7;
	bool has_sib = rm == 4;

	if ((modrm >> 3 & 7) != 2)
		return 0;
	if (mod == 3)
		return 2;
	if (mod == 0)
		return 2 + has_sib + (rm == 5 || (has_sib && (sib & 7) == 5) ? 4 : 0);
	return 2 + has_sib + (mod == 1 ? 1 : 4);
}

/* code is the eight bytes before a possible return address. */
static bool ends_in_call(u64 code)
{
	if ((u8)(code >> 24) == 0xe8)
		return true;
	for (unsigned int length = 2; length <= 7; length++) {
		u64 bytes = code >> 8 * (8 - length);

		if ((u8)bytes == 0xff && indirect_call_length(bytes >> 8, bytes >> 16) == length)
			return true;
	}
	return false;
}

#else

#define NOT_EXECUTABLE PTE_UXN

static void copy_registers(u64 *out, const struct pt_regs *regs)
{
	memcpy(out, regs->regs, sizeof(regs->regs));
	out[31] = regs->sp;
	out[32] = regs->pc;
}

static bool ends_in_call(u64 code)
{
	u32 instruction = code >> 32;

	/* BL, or BLR with or without authentication. */
	return (instruction & 0xfc000000) == 0x94000000 || (instruction & 0xfefff000) == 0xd63f0000;
}

#endif

/*
 * A stack word may point at a device's registers, which a read could disturb, so ask the page
 * tables first. Masked interrupts keep them from being freed, as in get_user_pages_fast().
 */
bool pwr_user_is_code(unsigned long address)
{
	pgd_t *pgdp, pgd;
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pmd_t *pmdp, pmd;
	pte_t pte;

	if (address >= TASK_SIZE_MAX)
		return false;
	pgdp = pgd_offset(current->mm, address);
	pgd = READ_ONCE(*pgdp);
	if (pgd_none(pgd))
		return false;
	p4dp = p4d_offset_lockless(pgdp, pgd, address);
	p4d = READ_ONCE(*p4dp);
	if (!p4d_present(p4d))
		return false;
	pudp = pud_offset_lockless(p4dp, p4d, address);
	pud = READ_ONCE(*pudp);
	if (!pud_present(pud) || pud_leaf(pud))
		return false;
	pmdp = pmd_offset_lockless(pudp, pud, address);
	pmd = READ_ONCE(*pmdp);
	if (!pmd_present(pmd))
		return false;
	if (pmd_leaf(pmd))
		return !(pmd_val(pmd) & NOT_EXECUTABLE);
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	return pte_present(pte) && !(pte_val(pte) & NOT_EXECUTABLE);
}

/* Returns how many words could be read. Page faults must be disabled. */
static unsigned int read_user_words(u64 *out, unsigned long address, unsigned int count)
{
	const u64 __user *from = (const u64 __user *)address;
	unsigned int i = 0;

	if (address >= TASK_SIZE_MAX)
		return 0;
	count = min_t(unsigned long, count, (TASK_SIZE_MAX - address) / sizeof(u64));
	if (!user_read_access_begin(from, count * sizeof(u64)))
		return 0;
	for (; i < count; i++)
		unsafe_get_user(out[i], &from[i], done);
done:
	user_read_access_end();
	return i;
}

static bool is_return_address(unsigned long address)
{
	u64 code;

	return pwr_user_is_code(address - 1) && pwr_user_is_code(address - sizeof(code)) &&
	       read_user_words(&code, address - sizeof(code), 1) && ends_in_call(code);
}

void pwr_user_capture(struct pwr_site_record *record, struct pwr_user_words *words,
		      unsigned int max)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned int searched;

	memset(record->user_checked, 0, sizeof(record->user_checked));
	memset(record->regs, 0, sizeof(record->regs));
	copy_registers(record->regs, regs);

	pagefault_disable();
	record->nr_stack_words = read_user_words(record->stack, user_stack_pointer(regs),
						 PWR_SITE_STACK_WORDS);
	searched = min_t(unsigned int, record->nr_stack_words, SEARCHED_WORDS);
	words->count = 0;
	for (unsigned int i = 0; i < searched && words->count < max; i++) {
		unsigned long address = pwr_strip_user_pac(record->stack[i]);

		if (!is_return_address(address))
			continue;
		record->user_checked[words->count] = address;
		words->offsets[words->count] = i;
		words->values[words->count++] = record->stack[i];
	}
	pagefault_enable();
	record->nr_user_checked = words->count;
}

bool pwr_user_matches(const struct pwr_user_words *words, unsigned long sp)
{
	return pwr_user_words_match(words, sp);
}
