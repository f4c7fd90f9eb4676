# shellcheck shell=bash
# Servers as background processes, each with $dir/NAME.log and $dir/NAME.pid. Part of lib.sh.

# own_dir creates $dir, and makes sure that it is not another user's.
own_dir() {
	mkdir -p "${dir:?}" 2>/dev/null || true
	[ -O "$dir" ] || die "$dir is not a directory of yours; choose another"
	mkdir -p "$dir/conf" "$dir/tmp"
}

# start NAME COMMAND... runs a server in the background from $dir, unless it is running.
start() {
	local name=$1
	shift
	! alive "$name" || return 0
	(cd "$dir" && exec setsid "$@") >>"$dir/$name.log" 2>&1 </dev/null &
	echo "$! $(birth $!)" >"$dir/$name.pid"
}

# birth PID prints when a live process began, which tells it from a later one with the same pid.
birth() {
	local stat fields
	read -r stat 2>/dev/null <"/proc/$1/stat" || return 0
	read -ra fields <<<"${stat##*) }"
	[ "${fields[0]}" = Z ] || echo "${fields[19]}"
}

alive() {
	local pid born
	read -r pid born 2>/dev/null <"$dir/$1.pid" && [ -n "$born" ] && [ "$(birth "$pid")" = "$born" ]
}

listening() { (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# need_ports NAME PORT... stops if a server that is not running would find one of its ports taken.
need_ports() {
	local port
	! alive "$1" || return 0
	for port in "${@:2}"; do
		! listening "$port" || die "port $port, which $1 needs, is in use; set STACK_PORT to the first of ten free ports"
	done
}

# await NAME PORT waits until a server listens.
await() { await_that "$1" listening "$2"; }

# await_that NAME COMMAND... waits until COMMAND succeeds, for as long as the server lives and at most ten minutes.
await_that() {
	local name=$1 deadline=$((SECONDS + 600))
	shift
	until "$@"; do
		if ! alive "$name" || ((SECONDS > deadline)); then
			tail -n 30 "$dir/$name.log" >&2
			die "$name did not start; its log is $dir/$name.log"
		fi
		sleep 0.2
	done
}

# stop NAME... ends servers in that order: by SIGTERM, and by SIGKILL after 20 seconds.
stop() {
	local name deadline
	for name; do
		signal TERM "$name"
		deadline=$((SECONDS + 20))
		while alive "$name"; do
			((SECONDS < deadline)) || signal KILL "$name"
			sleep 0.1
		done
		rm -f "$dir/$name.pid"
	done
}

# signal SIGNAL NAME signals a server, if it is running.
signal() {
	local pid
	alive "$2" || return 0
	read -r pid _ <"$dir/$2.pid"
	kill "-$1" "$pid" 2>/dev/null || true
}

# step NAME COMMAND... runs a one-time command from $dir, and shows its output only if it fails.
step() {
	local name=$1
	shift
	(cd "$dir" && "$@") >"$dir/$name.log" 2>&1 </dev/null && return
	tail -n 30 "$dir/$name.log" >&2
	die "$name failed; its log is $dir/$name.log"
}
