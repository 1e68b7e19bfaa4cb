// SPDX-License-Identifier: GPL-2.0
/* /dev/pwrtrace. Any number may open it; each open file may start one session. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "blockers/latency.h"
#include "buffers.h"
#include "instances/identify.h"
#include "remember/freed_code.h"
#include "remember/remember.h"
#include "sharing.h"
#include "timers/site_recycle.h"

/*
 * A file's private_data is its session, set once. Mappings and polls hold the file, and the file
 * holds the module, so the session outlives all that can reach it.
 */
static struct pwr_session *session_of(struct file *file)
{
	/* [SESSION] Pairs with the release in start_once(). */
	return smp_load_acquire(&file->private_data);
}

static int pwr_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EACCES;
	file->private_data = NULL;
	/* Android's kernels have no lockdown, and do not let a module ask. */
	if (IS_ENABLED(CONFIG_SECURITY_LOCKDOWN_LSM) && security_locked_down(LOCKDOWN_PERF))
		return -EPERM;
	return nonseekable_open(inode, file);
}

static int pwr_release(struct inode *inode, struct file *file)
{
	struct pwr_session *session = session_of(file);

	if (session)
		pwr_sharing_free(session);
	return 0;
}

static long give_info(void __user *arg)
{
	struct pwr_info info = {};

	info.abi_version = PWR_ABI_VERSION;
	info.nr_cpus = nr_cpu_ids;
	info.hz = HZ;
	info.flags = pwr_remembers() ? PWR_INFO_REMEMBERS : 0;
	pwr_sharing_describe(&info);
	return copy_to_user(arg, &info, sizeof(info)) ? -EFAULT : 0;
}

static long start_once(struct file *file, struct pwr_config *config)
{
	static DEFINE_MUTEX(lock); /* processes that share a file may race to start it */
	struct pwr_session *session;

	mutex_lock(&lock);
	session = session_of(file) ? ERR_PTR(-EBUSY) : pwr_sharing_start(config);
	if (!IS_ERR(session))
		smp_store_release(&file->private_data, session); /* [SESSION] */
	mutex_unlock(&lock);
	return PTR_ERR_OR_ZERO(session);
}

static long start(struct file *file, void __user *arg)
{
	struct pwr_config *config;
	long err;

	/* Records hold the machine's pids, which would name other processes in a container. */
	if (task_active_pid_ns(current) != &init_pid_ns)
		return -EXDEV;
	config = memdup_user(arg, sizeof(*config));
	if (IS_ERR(config))
		return PTR_ERR(config);
	config->failed_counter = -1;

	err = start_once(file, config);
	if (copy_to_user(arg, config, sizeof(*config)))
		err = -EFAULT;
	kfree(config);
	return err;
}

static long stop(struct pwr_session *session, u64 __user *arg)
{
	u64 end_ns;

	mutex_lock(&session->lock);
	end_ns = pwr_session_stop(session);
	mutex_unlock(&session->lock);
	return put_user(end_ns, arg);
}

static long give_totals(struct pwr_session *session, struct pwr_site_query __user *arg,
			unsigned int (*fill)(struct pwr_capture *, struct pwr_site_totals *,
					     unsigned int))
{
	const unsigned int max = pwr_sites_max_totals(&session->capture);
	struct pwr_site_totals *totals;
	struct pwr_site_query query;
	long err = 0;

	if (copy_from_user(&query, arg, sizeof(query)))
		return -EFAULT;
	totals = kvmalloc_array(max, sizeof(*totals), GFP_KERNEL);
	if (!totals)
		return -ENOMEM;

	mutex_lock(&session->lock);
	query.nr_totals = fill(&session->capture, totals, max);
	mutex_unlock(&session->lock);

	if (copy_to_user(u64_to_user_ptr(query.totals), totals,
			 query.nr_totals * sizeof(*totals)) ||
	    put_user(query.nr_totals, &arg->nr_totals))
		err = -EFAULT;
	kvfree(totals);
	return err;
}

static long give_symbol(struct pwr_session *session, void __user *arg)
{
	struct pwr_symbol *symbol = memdup_user(arg, sizeof(*symbol));
	long err;

	if (IS_ERR(symbol))
		return PTR_ERR(symbol);
	err = pwr_symbols_name(&session->symbols, symbol);
	if (err == -ENOENT)
		err = pwr_freed_code_name(symbol);
	if (!err && copy_to_user(arg, symbol, sizeof(*symbol)))
		err = -EFAULT;
	kfree(symbol);
	return err;
}

static long give_instances(struct pwr_session *session, void __user *arg)
{
	struct pwr_instance_query query;
	struct pwr_instance *instances;
	size_t bytes;
	long err;

	if (copy_from_user(&query, arg, sizeof(query)))
		return -EFAULT;
	if (query.count > PWR_MAX_INSTANCE_QUERIES || query.reserved)
		return -EINVAL;
	bytes = query.count * sizeof(*instances);
	instances = vmemdup_user(u64_to_user_ptr(query.instances), bytes);
	if (IS_ERR(instances))
		return PTR_ERR(instances);

	mutex_lock(&session->lock);
	/* Once the probes are gone, an address could be reused unseen. */
	err = session->end_ns ? -EINVAL :
				pwr_instances_identify(&session->capture, instances, query.count);
	mutex_unlock(&session->lock);

	if (!err && copy_to_user(u64_to_user_ptr(query.instances), instances, bytes))
		err = -EFAULT;
	kvfree(instances);
	return err;
}

static long end_instance(struct pwr_session *session, u32 __user *arg)
{
	long err;
	u32 id;

	if (get_user(id, arg))
		return -EFAULT;
	mutex_lock(&session->lock);
	err = pwr_instance_end(&session->capture, id);
	mutex_unlock(&session->lock);
	return err;
}

static long pwr_ioctl(struct file *file, unsigned int command, unsigned long value)
{
	struct pwr_session *session = session_of(file);
	void __user *arg = (void __user *)value;

	switch (command) {
	case PWR_IOC_INFO:
		return give_info(arg);
	case PWR_IOC_START:
		return start(file, arg);
	case PWR_IOC_STOP:
		return session ? stop(session, arg) : -EINVAL;
	case PWR_IOC_SITE_TOTALS:
		return session ? give_totals(session, arg, pwr_sites_totals) : -EINVAL;
	case PWR_IOC_SITE_RECYCLE:
		return session ? give_totals(session, arg, pwr_sites_recycle) : -EINVAL;
	case PWR_IOC_SYMBOL:
		return session ? give_symbol(session, arg) : -EINVAL;
	case PWR_IOC_INSTANCES:
		return session ? give_instances(session, arg) : -EINVAL;
	case PWR_IOC_INSTANCE_END:
		return session ? end_instance(session, arg) : -EINVAL;
	case PWR_IOC_LATENCY:
		return pwr_latency_give_holders(arg);
	default:
		return -ENOTTY;
	}
}

static int pwr_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct pwr_session *session = session_of(file);

	return session ? pwr_buffers_mmap(&session->capture, vma) : -EINVAL;
}

static __poll_t pwr_poll(struct file *file, poll_table *wait)
{
	struct pwr_session *session = session_of(file);

	if (!session)
		return EPOLLERR;
	poll_wait(file, &session->capture.waker->readers, wait);
	return pwr_session_readable(session) ? EPOLLIN | EPOLLRDNORM : 0;
}

static const struct file_operations pwr_fops = {
	.owner = THIS_MODULE,
	.open = pwr_open,
	.release = pwr_release,
	.unlocked_ioctl = pwr_ioctl,
	.mmap = pwr_mmap,
	.poll = pwr_poll,
};

static struct miscdevice pwr_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = PWR_DEVICE_NAME,
	.fops = &pwr_fops,
	.mode = 0600,
};

static int __init pwr_init(void)
{
	int err = pwr_remember_start();

	if (err)
		return err;
	pwr_sharing_init();
	err = misc_register(&pwr_device);
	if (err)
		pwr_remember_stop();
	return err;
}
module_init(pwr_init);

static void __exit pwr_exit(void)
{
	misc_deregister(&pwr_device);
	pwr_remember_stop();
	pwr_sharing_exit();
}
module_exit(pwr_exit);

MODULE_DESCRIPTION("Records what wakes the CPUs, and who armed it");
MODULE_LICENSE("GPL");
