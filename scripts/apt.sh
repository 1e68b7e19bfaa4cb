# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Unpacks Debian packages of any suite and architecture into a folder. Apt gets a private state in
# $scratch, so this needs no root and changes nothing on the machine.

# mirror SUFFIX DEFAULT: where this machine gets its own release (plus SUFFIX) from.
mirror() {
	local codename

	codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
	# shellcheck disable=SC2016 # Apt's own syntax.
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $codename$1" |
		awk -v uri="$2" 'NR == 1 { uri = $0 } END { print uri }'
}

# sources SUITE: prints a sources.list.
sources() {
	local deb='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	echo "$deb $(mirror '' http://deb.debian.org/debian) $1 main"
	[[ $1 == *-backports || $1 == sid ]] ||
		echo "$deb $(mirror -security http://deb.debian.org/debian-security) $1-security main"
}

# private_apt STATE get|cache ARGUMENT...
private_apt() {
	local state=$1 arch=${1##*.} tool=$2

	shift 2
	"apt-$tool" -o APT::Architecture="$arch" -o APT::Architectures="$arch" \
		-o Dir::State::Lists="$state/lists" -o Dir::State::status="$state/status" \
		-o Dir::Cache="$state/cache" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1 -o Acquire::Retries=3 \
		-o Acquire::Languages=none -o Acquire::GzipIndexes=false \
		-o APT::Install-Recommends=false "$@"
}

# create_apt_state SUITE STATE
create_apt_state() {
	mkdir -p "$2/lists/partial" "$2/cache"
	touch "$2/status"
	sources "$1" >"$2/sources.list"
	private_apt "$2" get update -qq --error-on=any
}

# use_archive SUITE ARCH: chooses what the functions below read.
use_archive() {
	archive=${scratch:?}/apt.$1.$2
	cached "$archive" create_apt_state "$1"
}

# dependencies PACKAGE REGEX: its direct dependencies that match.
dependencies() {
	private_apt "$archive" cache depends "$1" |
		sed -n 's/^ *|\?Depends: //p' | grep -E "$2" || die "$1 depends on nothing like $2"
}

# closure PACKAGE...: all that installing them on an empty system would install.
closure() {
	private_apt "$archive" get install --simulate "$@" | awk '$1 == "Inst" { print $2 }'
}

# unpack DIR PACKAGE...
unpack() {
	local dir=$1 debs

	shift
	debs=$(mktemp -d -p "$scratch")
	(cd "$debs" && private_apt "$archive" get download -qq "$@")
	find "$debs" -name '*.deb' -print0 | xargs -0 -P "$JOBS" -I{} dpkg -x {} "$dir"
	rm -r "$debs"
}
