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
	command -v apt-get >/dev/null || die "this needs Debian 12's apt-get"
}

# Runs apt-get or apt-cache as on an empty arm64 machine, with lists of its own.
arm64_apt() {
	local state=$kernels/arm64/apt

	mkdir -p "$state"/{lists,archives}/partial
	touch "$state/status"
	"$1" -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
		-o Dir::State="$state" -o Dir::State::status="$state/status" \
		-o Dir::Cache="$state" -o Debug::NoLocking=true \
		-o APT::Sandbox::User="$(id -un)" "${@:2}"
}
