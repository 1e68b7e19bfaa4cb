// SPDX-License-Identifier: GPL-2.0
#include "buffers.h"

#include <linux/kallsyms.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "charged.h"
#include "compat.h"
#include "timers/sites.h"
#include "timers/table_sizes.h"
#include "timers/timer_map.h"
#include "timers/timer_roles.h"

#define COUNTS_BYTES (PWR_SITE_SLOTS * sizeof(struct pwr_site_counts))
#define STATUS_BYTES PAGE_ALIGN(nr_cpu_ids * sizeof(struct pwr_cpu_status))
#define POSITIONS_BYTES PAGE_ALIGN(nr_cpu_ids * sizeof(struct pwr_cpu_position))

static size_t lanes_bytes(const struct pwr_config *config)
{
	size_t bytes = 0;

	for (int lane = 0; lane < PWR_NR_LANES; lane++)
		bytes += config->lane_bytes[lane];
	return bytes;
}

static void init_lanes(struct pwr_capture *capture, struct pwr_cpu *cpu, unsigned int id)
{
	u8 *data = cpu->lane_memory;

	for (int lane = 0; lane < PWR_NR_LANES; lane++) {
		bool sites = lane == PWR_LANE_SITES;
		bool overwrite = !sites && capture->config.flags & PWR_CONFIG_OVERWRITE;
		u32 size = data ? capture->config.lane_bytes[lane] : 0;

		pwr_lane_init(&cpu->lanes[lane], &cpu->status->lanes[lane], data, size,
			      sites ? PWR_SITES_BLOCK_BYTES : PWR_BLOCK_BYTES,
			      overwrite ? NULL : &capture->positions[id].tail[lane]);
		if (overwrite)
			cpu->lanes[lane].alarm = &capture->positions[id].alarm[lane];
		data += size;
	}
}

/* A CPU that is not present gets no lanes: if it is plugged in, its records count as lost. */
static int alloc_cpu(struct pwr_capture *capture, unsigned int id)
{
	struct pwr_cpu *cpu = per_cpu_ptr(capture->cpus, id);
	int node = cpu_to_node(id);

	cpu->capture = capture;
	cpu->sites = capture->sites;
	cpu->timer_map = capture->timer_map;
	cpu->timer_roles = capture->timer_roles;
	cpu->status = &capture->status[id];
	cpu->status->idle_state = PWR_CPU_UNKNOWN;
	cpu->counts = capture->spare_counts;
	cpu->miss_budget_jiffies = jiffies - HZ;
	if (cpu_present(id)) {
		cpu->counts = pwr_charged_alloc(COUNTS_BYTES, node);
		cpu->lane_memory = pwr_charged_alloc(lanes_bytes(&capture->config), node);
		cpu->symbol_scratch = kmalloc_node(KSYM_SYMBOL_LEN, GFP_KERNEL, node);
		if (!cpu->counts || !cpu->lane_memory || !cpu->symbol_scratch)
			return -ENOMEM;
		cpu->status->has_lanes = 1;
	}
	init_lanes(capture, cpu, id);
	return 0;
}

static struct pwr_timer_map *timer_map_new(u32 slots)
{
	const u32 nr_buckets = slots / PWR_MAP_WAYS;
	struct pwr_timer_map *map = pwr_charged_alloc(pwr_map_bytes(nr_buckets), NUMA_NO_NODE);

	if (map)
		pwr_map_init(map, nr_buckets);
	return map;
}

int pwr_buffers_alloc(struct pwr_capture *capture)
{
	const struct pwr_table_sizes sizes = pwr_table_sizes();
	size_t pages = lanes_bytes(&capture->config) / PAGE_SIZE * num_present_cpus();
	unsigned int id;

	/* Large enough to invite the OOM killer. */
	if (pages > totalram_pages() / 4 || pages > si_mem_available() / 2)
		return -E2BIG;

	capture->cpus = alloc_percpu(struct pwr_cpu);
	capture->status = pwr_charged_alloc(STATUS_BYTES, NUMA_NO_NODE);
	capture->positions = pwr_charged_alloc(POSITIONS_BYTES, NUMA_NO_NODE);
	capture->spare_counts = pwr_charged_alloc(COUNTS_BYTES, NUMA_NO_NODE);
	capture->timer_map = timer_map_new(sizes.timer_slots);
	capture->timer_roles = pwr_charged_alloc(sizeof(*capture->timer_roles), NUMA_NO_NODE);
	capture->sites = pwr_sites_new(capture->config.flags, sizes.thread_slots);
	if (!capture->cpus || !capture->status || !capture->positions || !capture->spare_counts ||
	    !capture->timer_map || !capture->timer_roles || !capture->sites)
		return -ENOMEM;

	for_each_possible_cpu(id) {
		int err = fatal_signal_pending(current) ? -EINTR : alloc_cpu(capture, id);

		if (err)
			return err;
	}
	return 0;
}

static void free_cpu(struct pwr_capture *capture, struct pwr_cpu *cpu)
{
	if (cpu->counts != capture->spare_counts)
		pwr_charged_free(cpu->counts, COUNTS_BYTES);
	pwr_charged_free(cpu->lane_memory, lanes_bytes(&capture->config));
	kfree(cpu->symbol_scratch);
}

void pwr_buffers_free(struct pwr_capture *capture)
{
	unsigned int id;

	if (capture->cpus)
		for_each_possible_cpu(id)
			free_cpu(capture, per_cpu_ptr(capture->cpus, id));
	kfree(capture->marker_export);
	kvfree(capture->suspend_attempt);
	free_percpu(capture->sample_scratch);
	pwr_sites_free(capture->sites);
	pwr_charged_free(capture->timer_roles, sizeof(*capture->timer_roles));
	if (capture->timer_map)
		pwr_charged_free(capture->timer_map, pwr_map_bytes(capture->timer_map->nr_buckets));
	pwr_charged_free(capture->spare_counts, COUNTS_BYTES);
	pwr_charged_free(capture->positions, POSITIONS_BYTES);
	pwr_charged_free(capture->status, STATUS_BYTES);
	free_percpu(capture->cpus);
}

static void *memory_at(struct pwr_capture *capture, unsigned long page_offset, size_t *bytes)
{
	const unsigned long pages_per_region = PWR_MMAP_STATUS >> PAGE_SHIFT;
	unsigned long region = page_offset / pages_per_region;
	unsigned long id = region - (PWR_MMAP_LANES(0) >> PAGE_SHIFT) / pages_per_region;

	if (page_offset % pages_per_region)
		return NULL;
	if (page_offset == PWR_MMAP_POSITIONS >> PAGE_SHIFT) {
		*bytes = POSITIONS_BYTES;
		return capture->positions;
	}
	if (page_offset == PWR_MMAP_STATUS >> PAGE_SHIFT) {
		*bytes = STATUS_BYTES;
		return capture->status;
	}
	if (id >= nr_cpu_ids || !cpu_possible(id))
		return NULL;
	*bytes = lanes_bytes(&capture->config);
	return per_cpu_ptr(capture->cpus, id)->lane_memory;
}

int pwr_buffers_mmap(struct pwr_capture *capture, struct vm_area_struct *vma)
{
	size_t wanted = vma->vm_end - vma->vm_start, bytes;
	u8 *memory = memory_at(capture, vma->vm_pgoff, &bytes);
	vm_flags_t forbidden = VM_EXEC | VM_MAYEXEC;

	if (!memory || wanted > bytes || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (memory != (u8 *)capture->positions)
		forbidden |= VM_WRITE | VM_MAYWRITE;
	if (vma->vm_flags & forbidden & (VM_WRITE | VM_EXEC))
		return -EPERM;
	/* A forked child must not keep the session alive through a mapping. */
	pwr_vm_flags_mod(vma, VM_DONTEXPAND | VM_DONTDUMP | VM_DONTCOPY, forbidden);

	for (size_t done = 0; done < wanted; done += PAGE_SIZE) {
		int err = vm_insert_page(vma, vma->vm_start + done, vmalloc_to_page(memory + done));

		if (err)
			return err;
		cond_resched();
	}
	return 0;
}
