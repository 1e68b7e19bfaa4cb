// SPDX-License-Identifier: GPL-2.0
#include <criterion/criterion.h>

#include "base/cgroup_path.h"

#define SHORT_ID "3f4e5d6c7b8a"
#define ID SHORT_ID "90123456789abcdef0123456789abcdef0123456789abcdef012"
#define OUTER_ID "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define SESSION "/user.slice/user-1000.slice/user@1000.service"
#define POD "pod0c1f6a52_7d3e_4b6a_9a51_2f1d0e9c8b7a"
#define POD_SLICE "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-" POD ".slice"

Test(cgroup_path, units_and_containers_of_real_layouts)
{
	static const struct {
		const char *path, *unit, *container;
	} cases[] = {
		{ "/" },
		{ "/system.slice" },
		{ "/.service" },
		{ "/init.scope", "init.scope" },
		{ "/system.slice/systemd-udevd.service/udev", "systemd-udevd.service" },
		{ "/system.slice/_cpu.service", "cpu.service" },
		{ "/system.slice/__own.service", "_own.service" },
		{ "/system.slice/system-getty.slice/getty@tty1.service", "getty@tty1.service" },
		{ "/user.slice/user-1000.slice/session-2.scope", "session-2.scope" },
		{ SESSION "/app.slice", "user@1000.service" },
		{ SESSION "/app.slice/app-gnome\\x2dterminal-7.scope",
		  "app-gnome\\x2dterminal-7.scope" },
		{ "/docker/" ID, NULL, SHORT_ID },
		{ "/system.slice/docker-" ID ".scope", "docker-" ID ".scope", SHORT_ID },
		{ "/docker/" ID "/system.slice/cron.service", "cron.service", SHORT_ID },
		{ "/docker/" OUTER_ID "/docker/" ID, NULL, SHORT_ID },
		{ "/default/" ID, NULL, SHORT_ID },
		{ "/libpod_parent/libpod-" ID, NULL, SHORT_ID },
		{ SESSION "/user.slice/libpod-" ID ".scope/container", "libpod-" ID ".scope",
		  SHORT_ID },
		{ "/system.slice/web.service/libpod-payload-" ID, "web.service", SHORT_ID },
		{ "/machine.slice/libpod-conmon-" ID ".scope", "libpod-conmon-" ID ".scope" },
		{ "/kubepods/burstable/" POD "/" ID, NULL, SHORT_ID },
		{ "/kubepods/burstable/" POD "/crio-" ID, NULL, SHORT_ID },
		{ "/kubepods/burstable/" POD "/crio-conmon-" ID },
		{ POD_SLICE },
		{ POD_SLICE "/crio-" ID ".scope", "crio-" ID ".scope", SHORT_ID },
		{ POD_SLICE "/cri-containerd-" ID ".scope", "cri-containerd-" ID ".scope",
		  SHORT_ID },
		{ "/system.slice/containerd.service/kubepods-" POD ".slice:cri-containerd:" ID,
		  "containerd.service", SHORT_ID },
		{ "/system.slice/" ID ".service", ID ".service" },
		{ "/docker/0" ID },
		{ "/docker/" SHORT_ID },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *unit = cgroup_unit(cases[i].path);
		g_autofree char *container = cgroup_container(cases[i].path);

		cr_expect(!g_strcmp0(unit, cases[i].unit), "%s: %s", cases[i].path, unit ?: "none");
		cr_expect(!g_strcmp0(container, cases[i].container), "%s: %s", cases[i].path,
			  container ?: "none");
	}
}

Test(cgroup_path, a_path_may_be_typed_in_several_ways)
{
	static const char *const cases[][2] = {
		{ "a.slice/b", "/a.slice/b" }, { "//a.slice//b/", "/a.slice/b" },
		{ "/sys/fs/cgroup/a", "/a" },  { "/sys/fs/cgroup/unified/a", "/a" },
		{ "/sys/fs/cgroup/", "/" },    { "/", "/" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *path = cgroup_normalize(cases[i][0]);

		cr_expect_str_eq(path, cases[i][1]);
	}
}
