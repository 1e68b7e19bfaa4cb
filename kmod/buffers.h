/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a capture, all of it zeroed, and its mappings. */
#ifndef PWR_BUFFERS_H
#define PWR_BUFFERS_H

#include <linux/mm_types.h>

#include "cpu.h"

/* Allocates what capture->config asks for. Even after a failure, pwr_buffers_free() is due. */
int pwr_buffers_alloc(struct pwr_capture *capture);
void pwr_buffers_free(struct pwr_capture *capture);
int pwr_buffers_mmap(struct pwr_capture *capture, struct vm_area_struct *vma);

#endif
