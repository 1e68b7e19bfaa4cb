// SPDX-License-Identifier: GPL-2.0
/* Writes a result with no events, which describes this machine as a capture would. */
#include <sys/sendfile.h>
#include <unistd.h>

#include "../unit/machine.h"
#include "capture/machine/cpus.h"
#include "capture/platform.h"

int main(void)
{
	off_t offset = 0;

	machine_start(MAX(cpus_count_folders(""), 1));
	for (u32 cpu = 0; cpu < invented.header.nr_cpus; cpu++)
		invented.header.cpus[cpu] = (struct cpu_info){ .core = -1, .package = -1 };
	platform_read(&invented.header);
	platform_write_properties(&invented.header, machine_writer());
	machine_end(SEC);
	return sendfile(STDOUT_FILENO, invented.fd, &offset, G_MAXINT32) <= 0;
}
