// SPDX-License-Identifier: GPL-2.0
/* Commits the fault that its parameter names, to show that the guest's checkers report it. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

static char *fault = "";
module_param(fault, charp, 0);

/* Several, because a stale copy of one's address would hide it. */
static void leak(void)
{
	for (int i = 0; i < 8; i++)
		kstrdup("planted", GFP_KERNEL);
}

static void leak_mapping(void)
{
	vzalloc(PAGE_SIZE);
}

static void use_after_free(void)
{
	char *freed = kzalloc(64, GFP_KERNEL), *stale = freed;

	OPTIMIZER_HIDE_VAR(stale);
	kfree(freed);
	pr_info("planted: read %d\n", READ_ONCE(*stale));
}

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void invert_locks(void)
{
	static DEFINE_MUTEX(one);
	static DEFINE_MUTEX(other);

	lock_both(&one, &other);
	lock_both(&other, &one);
}

static int __init planted_init(void)
{
	if (!strcmp(fault, "leak"))
		leak();
	else if (!strcmp(fault, "leak-mapping"))
		leak_mapping();
	else if (!strcmp(fault, "use-after-free"))
		use_after_free();
	else if (!strcmp(fault, "invert-locks"))
		invert_locks();
	else
		return -EINVAL;
	return 0;
}

static void __exit planted_exit(void)
{
}

module_init(planted_init);
module_exit(planted_exit);
MODULE_DESCRIPTION("Faults for the checkers to find");
MODULE_LICENSE("GPL");
