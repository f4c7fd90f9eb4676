# shellcheck shell=bash
# What the scripts share: cached downloads, and real servers as background processes.
# A script that runs servers sets $dir, which takes their configuration (conf/), data, logs and pids.

servers=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=scripts/servers/download.sh
source "$servers/download.sh"
# shellcheck source=scripts/servers/process.sh
source "$servers/process.sh"
# shellcheck source=scripts/servers/hadoop.sh
source "$servers/hadoop.sh"

say() { echo "${0##*/}: $*" >&2; }

die() {
	say "$@"
	exit 1
}

# usage prints the comment at the top of the calling script.
usage() {
	sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
	exit 2
}

# need COMMAND PACKAGE stops with a line that says how to install a missing command.
need() {
	command -v "$1" >/dev/null || die "$1 is missing; install it, on Debian or Ubuntu with: sudo apt-get install $2"
}

need_go() {
	command -v go >/dev/null || die "go is missing; install Go 1.26 or later from https://go.dev/doc/install"
}
