// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps QEMU from running stale translations of kernel text, when it has a thread for each CPU.
 *
 * QEMU drops the translations of a byte before it stores the byte (notdirty_write() in its
 * accel/tcg/cputlb.c), and holds no lock in between. Another CPU can translate the old byte in that
 * gap, and nothing drops that translation. x86 patches a live instruction by storing int3 over its
 * first byte, then the other bytes, then the real first byte. A stale int3 outlives the patching,
 * and the next CPU to reach it oopses or loops for ever.
 *
 * So each single byte that the kernel patches is stored a second time. That drops whatever was
 * translated in the gap, and its own gap is harmless, since the old and the new byte are the same.
 * Memory never changes, so a breakpoint that really is there still traps.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/pgtable.h>

#ifdef CONFIG_X86
static int note_address(struct kretprobe_instance *call, struct pt_regs *regs)
{
	/* The arguments are (func, addr, src, len). Returning nonzero skips store_again(). */
	*(u8 **)call->data = (u8 *)regs_get_kernel_argument(regs, 1);
	return regs_get_kernel_argument(regs, 3) != 1;
}

/* The kernel's write_cr0() refuses to clear the write protection. */
static void set_cr0(unsigned long value)
{
	asm volatile("mov %0, %%cr0" : : "r"(value) : "memory");
}

/* The caller of __text_poke() holds text_mutex, so nobody else writes the byte. */
static int store_again(struct kretprobe_instance *call, struct pt_regs *regs)
{
	u8 *byte = *(u8 **)call->data;
	unsigned long cr0, flags;
	unsigned int level;
	pte_t *entry = lookup_address((unsigned long)byte, &level);
	const bool was_dirty = pte_flags(*entry) & _PAGE_DIRTY;

	local_irq_save(flags);
	cr0 = read_cr0();
	set_cr0(cr0 & ~X86_CR0_WP);
	WRITE_ONCE(*byte, READ_ONCE(*byte));
	set_cr0(cr0);
	/* A page that is read-only and dirty passes for a shadow stack, of which new kernels warn. */
	if (!was_dirty)
		clear_bit(_PAGE_BIT_DIRTY, (unsigned long *)entry);
	local_irq_restore(flags);
	return 0;
}

static struct kretprobe probe = {
	.kp.symbol_name = "__text_poke",
	.entry_handler = note_address,
	.handler = store_again,
	.data_size = sizeof(u8 *),
};

static int __init retranslate_init(void)
{
	return register_kretprobe(&probe);
}

static void __exit retranslate_exit(void)
{
	unregister_kretprobe(&probe);
}

module_init(retranslate_init);
module_exit(retranslate_exit);
#endif

MODULE_DESCRIPTION("Makes QEMU translate patched kernel text again");
MODULE_LICENSE("GPL");
