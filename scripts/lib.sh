# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Shared by the scripts in this folder.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # Used by the scripts that source this file.
kernels=${RINGTAP_KERNELS_DIR:-$top/build/kernels}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	else
		sudo "$@"
	fi
}

need_apt() {
	command -v apt-get >/dev/null || die "this needs Debian's apt-get"
}

# Prints the URL of the host's first apt source whose suite matches $1.
mirror() {
	# shellcheck disable=SC2016 # apt expands this.
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
		awk -v pattern="$1" '$2 ~ pattern && !n++ { print $1 } END { exit !n }' ||
		die "apt's sources have no suite that matches $1"
}

# Prints a sources.list for the Debian suite $1, using the host's mirrors.
suite_sources() {
	local options="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
	local release='(bookworm|trixie|stable|oldstable)' archive security

	archive=$(mirror "^$release\$") && security=$(mirror "^$release-security\$") || return
	echo "deb $options $archive $1 main"
	[ "$1" = sid ] || echo "deb $options $security $1-security main"
	[ "$1" != trixie ] || echo "deb $options $archive $1-backports main"
}

# Runs apt-get or apt-cache with private package lists, and as if no package
# were installed.
# Usage: suite_apt SUITE ARCHITECTURE PROGRAM ARGUMENT...
suite_apt() {
	local state=$kernels/apt/$1-$2

	mkdir -p "$state"/{lists,archives}/partial "$state/none"
	touch "$state/status"
	suite_sources "$1" >"$state/sources.list" || return
	"$3" -o APT::Architecture="$2" -o APT::Architectures="$2" \
		-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/none" \
		-o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts="$state/none" \
		-o APT::Default-Release= -o Dir::State="$state" -o Dir::State::status="$state/status" \
		-o Dir::Cache="$state" -o Dir::Cache::pkgcache=pkgcache.bin -o Debug::NoLocking=true \
		-o APT::Sandbox::User="$(id -un)" "${@:4}"
}

# Takes the download lock. The scripts share apt's package lists, so only one
# of them may download at a time.
lock_downloads() {
	mkdir -p "$kernels"
	exec 9>"$kernels/lock"
	flock 9
}

unlock_downloads() {
	exec 9>&-
}

# Runs a command in the root that has the compiler for KERNEL. A debug kernel
# has no such root, and uses the host's compiler.
# Usage: with_compiler_of KERNEL COMMAND...
with_compiler_of() {
	local command=("${@:2}")

	[ ! -e "$kernels/$1/compiler" ] ||
		command=("$top/scripts/in-root" "$(<"$kernels/$1/compiler")" "${command[@]}")
	# The root's make may be another version, which cannot use our
	# jobserver.
	env -u MAKELEVEL -u MAKE MAKEFLAGS="-j$(nproc)" "${command[@]}"
}
