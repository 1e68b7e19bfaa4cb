# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Building on a machine that lacks libraries, or whose compiler warns. `make test-distributions`
# builds on other releases.

# A copy of the checkout's reader with its objects, so that make compiles only what differs.
copy_built_reader() {
	cp -r "$ROOT"/{Makefile,include,scripts,user} .
	mkdir -p tests/runtimes
	touch tests/runtimes/runtimes.mk
	make_here build/compile.flags
	cp -r "$BUILD/gen" build
	(cd "$BUILD" && find obj/user -name '*.[od]' -exec cp --parents -t "$OLDPWD/build" {} +)
	find build/obj -name '*.d' -exec sed -i "s#${BUILD#"$ROOT"/}/#build/#g" {} +
	find build/obj -name '*.o' -exec touch {} +
}

make_here() {
	env -u BUILD -u MAKEFLAGS -u MAKELEVEL -u WERROR make -s "$@"
}

test_each_missing_optional_library_is_named() {
	local name optional='capstone libarchive libdebuginfod libpfm4 libtraceevent libtracefs libzstd nanopb ncurses'

	copy_built_reader
	# Fewer libraries give fewer folders to include from, which need not compile it all again.
	run make_here -o build/compile.flags user WITHOUT="$optional"
	expect_status 0
	expect_no_match stderr warning
	for name in $optional; do
		expect_stdout "^Built without $name, which is for .*Debian: lib[a-z0-9]+-dev"
	done
	readelf -d build/pwrread >needed
	expect_match needed libglib
	expect_no_match needed 'capstone|libpfm|traceevent|tracefs|zstd|ncurses'

	expect_error 'built without ncurses; .*libncurses-dev' build/pwrread top
	expect_error 'built without libtracefs; .*libtracefs-dev' build/pwrread --no-module
	printf '\x17\x08\x44tracing6\0' >trace.dat
	expect_error 'built without libtraceevent' build/pwrread import trace.dat -o out.pwr
	invent-perfetto 1 >perfetto
	expect_error 'Perfetto trace, but .*built without nanopb; .*libnanopb-dev' \
		build/pwrread import perfetto -o out.pwr
	invent-phone 1 1000 >phone.pwr
	expect_error 'built without capstone' build/pwrread annotate take_samples phone.pwr
	expect_error 'built without nanopb' build/pwrread export phone.pwr --format pprof -o profile
	echo 'a-1 [000] 1.0: cpu_idle: state=0 cpu_id=0' >trace
	gzip <trace | build/pwrread import - -o out.pwr
	xz <trace | expect_error "'xz -dc .*built without libarchive" build/pwrread import -

	objcopy --strip-all /bin/sleep app
	invent-sleeper "$PWD/app" "$(objdump -h app | awk '$2 == ".text" { print $6 }')" >app.pwr
	DEBUGINFOD_URLS=file://$PWD DEBUGINFOD_CACHE_PATH=$PWD run build/pwrread report app.pwr
	expect_stderr 'built without libdebuginfod'

	# The reader parses events only when it can capture, so this command stands in for a capture.
	cat >user/cli/event.c <<-'END'
		#include "capture/collectors/event_names.h"
		#include "cli/command.h"

		static enum exit_status run(const struct invocation *invocation, GError **error)
		{
			struct named_event event;

			return event_parse_in(EVENT_SOURCES, "uops_issued.any", &event, error) ? EXIT_DONE : EXIT_ERROR;
		}

		static const struct command event_command = { .name = "event", .run = run };
		DEFINE_COMMAND(event_command);
	END
	make_here -o build/compile.flags user WITHOUT="$optional"
	expect_error 'built without libpfm4' build/pwrread event
}

test_a_missing_required_library_is_named() {
	copy_built_reader
	mkdir packages
	cp "$(pkg-config --variable=pcfiledir zlib)/zlib.pc" packages
	PKG_CONFIG_LIBDIR=$PWD/packages expect_error 'cannot be built without: glib-2.0 json-c liburing libxx' \
		make_here user
	expect_stderr 'make deps-build'
	expect_error 'cannot be built without: pkg-config' make_here user PKG_CONFIG=absent
	expect_error 'cannot be built without: a C compiler' make_here user CC=absent
	expect_error 'WITHOUT takes these libraries: capstone' make_here user WITHOUT=glib
}

test_a_warning_stops_the_lint_but_not_a_build() {
	copy_built_reader
	echo 'static int never_used;' >user/base/warns.c
	run make_here user
	expect_status 0
	expect_stderr 'warning: .*never_used'
	expect_error 'error: .*never_used' make_here lint-warnings
}

# Fedora has demangle.h outside libiberty/, and Capstone 6 has another name for arm64.
test_other_systems_headers_are_taken() {
	local flags

	mkdir headers
	cp -rs /usr/include/* headers
	mv headers/libiberty/* headers -f
	rm -r headers/libiberty headers/capstone/capstone.h
	sed -E 's/CS_ARCH_ARM64/CS_ARCH_AARCH64/; s/(define CS_API_MAJOR) .*/\1 6/' \
		/usr/include/capstone/capstone.h >headers/capstone/capstone.h
	read -ra flags < <(pkg-config --cflags glib-2.0)
	gcc -fsyntax-only -Werror -D_GNU_SOURCE -nostdinc -isystem "$(gcc -print-file-name=include)" \
		-isystem headers -isystem "headers/$(gcc -print-multiarch)" "${flags[@]}" \
		-I"$ROOT/include" -I"$ROOT/user" -I"$BUILD/gen" -H \
		"$ROOT"/user/symbols/elf/{names,code}.c 2>used
	expect_match used ' headers/demangle.h$'
	expect_match used ' headers/capstone/capstone.h$'
}

# Nothing here can build those packages, but they must follow the version and the manual's table.
test_the_recipes_for_fedora_and_arch_are_up_to_date() {
	local recipes=$ROOT/scripts/packages version fedora arch name count=0

	version=$(pwrread --version | cut -d ' ' -f 2)
	expect_match "$recipes/pwrtrace.spec" "^Version: +$version$"
	expect_match "$recipes/PKGBUILD" "^pkgver=$version$"
	expect_match "$ROOT/docs/guide/install.md" "pwrtrace-$version.tar.gz"
	grep ^BuildRequires: "$recipes/pwrtrace.spec" | xargs -n 1 >for-fedora
	bash -c '. "$0"; printf "%s\n" base-devel "${makedepends[@]}"' "$recipes/PKGBUILD" >for-arch
	while IFS='|' read -r _ _ _ _ fedora arch _; do
		for name in $fedora; do expect_match for-fedora "^$name$"; done
		for name in $arch; do expect_match for-arch "^$name$"; done
		count=$((count + 1))
	done < <(sed -n '/^## Libraries/,/^A library/{/^|.*`/p}' "$ROOT/docs/guide/install.md" |
		grep -v linux-headers | tr -d '`')
	expect_between "$count" 12 20 'the number of rows'
}
