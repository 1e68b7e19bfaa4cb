// SPDX-License-Identifier: GPL-2.0
/*
 * perf keeps no build IDs when it compresses or writes to a pipe, nor those of files that are only
 * in call chains. If it ran on this machine, a binary may still be shown to be the very file that
 * was mapped, and then has the ID that it had.
 */
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "import/perf_data/recording.h"

bool recording_is_of_this_machine(const struct recording *recording)
{
	struct utsname system;

	return uname(&system) == 0 && !g_strcmp0(recording->hostname, system.nodename) &&
	       !strcmp(recording->machine.kernel_release, system.release);
}

s64 recording_began_ns(const struct recording *recording)
{
	struct stat status;

	if (fstat(g_array_index(recording->fds, int, 0), &status) != 0)
		return G_MININT64;
	return boot_time_of(status.st_mtim) - (s64)(recording->last_ns - recording->first_ns);
}

/*
 * A rebuilt program often gets the old one's inode. The generation tells them apart, where both are
 * known. So does the time of the recording, but a stream may be an old recording that is read now.
 */
static bool is_same_file(const struct recording *recording, int fd,
			 const struct mapped_inode *inode)
{
	long generation = 0;
	struct stat status;

	if (fstat(fd, &status) != 0 || status.st_dev != makedev(inode->major, inode->minor) ||
	    status.st_ino != inode->number)
		return false;
	/* perf's cache links to the file, which moves its ctime and changes nothing in it. */
	if (boot_time_of(status.st_nlink > 1 ? status.st_mtim : status.st_ctim) >
	    recording_began_ns(recording))
		return false;
	if (inode->generation && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 && generation)
		return (u32)generation == (u32)inode->generation;
	return !recording->is_stream;
}

const char *identity_if_unchanged(const struct recording *recording, const char *path,
				  const struct mapped_inode *inode)
{
	const int fd = *path == '/' && inode->number ? open_anywhere("%s", path) : -1;
	g_autofree char *identity = NULL;

	if (fd < 0)
		return NULL;
	if (is_same_file(recording, fd, inode))
		identity = identity_of(fd);
	close(fd);
	return intern(identity);
}
