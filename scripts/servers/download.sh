# shellcheck shell=bash
# Pinned downloads, kept in $cache. Part of lib.sh.

cache=${STACK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ch2hive-stack}

# cached NAME COMMAND... makes $cache/NAME, once. COMMAND runs in an empty directory and creates the path that it
# gets as its last argument. That path takes its real name only when whole, so an interrupt costs nothing but time.
cached() {
	local name=$1 work=$cache/.$1.part
	shift
	[ ! -e "$cache/$name" ] || return 0
	mkdir -p "$cache"
	(
		flock 9
		[ ! -e "$cache/$name" ] || exit 0
		say "fetching $name into $cache"
		rm -rf "$work" && mkdir "$work" && cd "$work" || exit
		"$@" "$work/$name" >&2 && mv "$work/$name" "$cache/$name" && rm -rf "$work"
	) 9>"$cache/.$name.lock"
}

# fetch_jars NAME POM [mvn flags] puts the jars that POM depends on into $cache/NAME.
fetch_jars() { cached "$1" maven_copy "${@:2}" || die "Maven could not fetch $1; run this again to go on"; }

maven_copy() {
	need mvn maven
	mvn -q -B -f "${@:1:$#-1}" org.apache.maven.plugins:maven-dependency-plugin:2.8:copy-dependencies \
		-DincludeScope=runtime "-DoutputDirectory=${!#}"
}

# fetch_conda NAME SPEC... installs conda-forge packages into $cache/NAME.
fetch_conda() { cached "$1" conda_create "$cache/$1" "${@:2}"; }

conda_create() { micromamba create -y -q -c conda-forge --relocate-prefix "${@:1:$#-1}" -p "${!#}"; }

# fetch_python NAME SPEC... installs Python packages into $cache/NAME, to be put on PYTHONPATH.
fetch_python() { cached "$1" pip_install "${@:2}" || die "pip could not fetch ${*:2}"; }

pip_install() {
	python3 -m pip --version &>/dev/null || die "pip is missing; install it, on Debian or Ubuntu with: sudo apt-get install python3-pip"
	PIP_ROOT_USER_ACTION=ignore python3 -m pip install -q --disable-pip-version-check "${@:1:$#-1}" --target "${!#}"
}

# fetch_go_tool NAME PACKAGE@VERSION builds a Go program into $cache/NAME/bin.
fetch_go_tool() { cached "$1" go_install "$2" || die "go could not build $2"; }

go_install() {
	need_go
	CGO_ENABLED=0 GOBIN=$2/bin go install "$1"
}

# fetch_clickhouse sets the array $clickhouse to the command that runs ClickHouse 26.7, which takes the flags of
# clickhouse-local. Its makers publish the engine on npm, as a library.
fetch_clickhouse() {
	need python3 python3
	cached libchdb.so unpack_chdb || die "npm could not fetch ClickHouse; run this again to go on"
	# shellcheck disable=SC2034 # the caller's
	clickhouse=(python3 "${servers:?}/chdb.py" "$cache/libchdb.so")
}

unpack_chdb() {
	need npm npm
	[ "$(uname -sm)" = "Linux x86_64" ] || die "the local servers need Linux on x86-64, and this is $(uname -sm)"
	tar xzf "$(npm pack -s @chdb/lib-linux-x64-gnu@26.7.3-stable.1)" && mv package/libchdb.so "$1"
}

# find_jdk VERSION sets $jdk to the home of an installed JDK 8 or 17, or of conda-forge's 8. It fails if there is none.
find_jdk() {
	local javac
	javac=$(realpath -q "$(command -v javac)") || true
	for jdk in "${JAVA_HOME-}" "${javac%/bin/javac}" /usr/lib/jvm/*; do
		if [ -x "$jdk/bin/javac" ] && grep -qsE "^JAVA_VERSION=\"(1\.)?$1[.\"]" "$jdk/release"; then return 0; fi
	done
	[ "$1" = 8 ] || return 1
	# Current distributions no longer ship Java 8.
	jdk=$cache/jdk8
	[ -e "$jdk" ] || { command -v micromamba >/dev/null && fetch_conda jdk8 openjdk=8.0.472; }
}

# need_jdk VERSION is find_jdk that stops with a line that says how to install one.
need_jdk() {
	find_jdk "$1" || die "JDK $1 is missing; install one (openjdk-$1-jdk-headless, or Temurin) and point JAVA_HOME at it"
}
