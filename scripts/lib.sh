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
