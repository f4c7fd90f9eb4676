# shellcheck shell=bash
# Hadoop and Hive from their Maven jars. Part of lib.sh.

# site FILE KEY=VALUE... writes a Hadoop configuration file: $dir/conf/FILE, or FILE if that is an absolute path.
site() {
	local file=$1 pair
	shift
	[[ $file = /* ]] || file=${dir:?}/conf/$file
	mkdir -p "${file%/*}"
	{
		echo '<configuration>'
		for pair; do echo "  <property><name>${pair%%=*}</name><value>${pair#*=}</value></property>"; done | sed 's/&/\&amp;/g'
		echo '</configuration>'
	} >"$file"
}

# use_hadoop 3|4 [CONF] fetches Hive 3.1.2 with Hadoop 3.1.3, or Hive 4.0.1 with Hadoop 3.4.1. It sets $jdk, $classpath,
# and the array $java: a command that takes JVM flags and a class, with CONF (default $dir/conf) as its configuration.
use_hadoop() {
	local conf=${2:-$dir/conf} lib=${cache:?}/hive$1 package flags=()
	if [ "$1" = 3 ]; then need_jdk 8; else need_jdk 17; fi
	fetch_jars "hive$1" "${servers:?}/hive$1/pom.xml"
	if [ "$1" = 3 ]; then
		# hive-exec bundles an older Guava, so Hadoop's goes first.
		classpath="$conf:$lib/guava-27.0-jre.jar:$lib/*"
	else
		# Several jars hold the same classes, and the first copy wins. jetty-runner's older Jetty must lose.
		classpath=$conf$(
			LC_ALL=C
			printf ':%s' "$lib"/{log4j-*,hadoop-*,hive-exec-*,jetty-[!r]*}.jar
		)":$lib/*"
		for package in lang lang.reflect io net nio util util.concurrent util.concurrent.atomic util.regex; do
			flags+=("--add-opens=java.base/java.$package=ALL-UNNAMED")
		done
		flags+=("-Dlog4j.configurationFile=$conf/log4j2.properties")
	fi
	# shellcheck disable=SC2034 # the caller's
	java=("${jdk:?}/bin/java" -XX:+UseSerialGC -Dfile.encoding=UTF-8 -Djava.net.preferIPv4Stack=true
		"-Djava.io.tmpdir=$dir/tmp" "${flags[@]}" -cp "$classpath")
	# The daemons refuse to start without their web folders, which the Maven jars lack.
	mkdir -p "$dir/tmp" "$conf"/webapps/{hdfs,datanode,journal,static}
	printf 'log4j.%s\n' rootLogger=WARN,out appender.out=org.apache.log4j.ConsoleAppender appender.out.target=System.err \
		appender.out.layout=org.apache.log4j.SimpleLayout logger.org.apache.hadoop.util.NativeCodeLoader=ERROR >"$conf/log4j.properties"
	[ "$1" = 3 ] || printf '%s\n' rootLogger.level=WARN rootLogger.appenderRef.out.ref=out appender.out.type=Console \
		appender.out.name=out appender.out.target=SYSTEM_ERR >"$conf/log4j2.properties"
}

# hive_site 3|4 PORT [KEY=VALUE...] configures a HiveServer2 that keeps its metastore in Derby and runs its jobs in its
# own process. A later setting replaces an earlier one.
hive_site() {
	local engine
	if [ "$1" = 3 ]; then
		engine=(hive.execution.engine=mr hive.exec.submit.local.task.via.child=false hive.exec.counters.pull.interval=20
			datanucleus.schema.autoCreateAll=true hive.metastore.schema.verification=false)
		site mapred-site.xml mapreduce.framework.name=local mapreduce.task.io.sort.mb=16 \
			"mapreduce.jobtracker.staging.root.dir=$dir/tmp/staging"
	else
		# The scratch directory is a path in HDFS, but local Tez makes the same path on the local disk.
		# Tasks are not retried, because a retry would come before the hook: see ResetIOContext.java.
		engine=(hive.execution.engine=tez "hive.exec.scratchdir=$dir/tmp/scratch" hive.tez.container.size=512
			tez.local.mode=true tez.local.mode.without.network=true tez.am.tez-ui.webservice.enable=false
			tez.ignore.lib.uris=true tez.runtime.optimize.local.fetch=true
			hive.exec.failure.hooks=ResetIOContext tez.am.task.max.failed.attempts=1
			hive.metastore.warehouse.dir=/warehouse/managed hive.metastore.warehouse.external.dir=/warehouse/external)
	fi
	site hive-site.xml "javax.jdo.option.ConnectionURL=jdbc:derby:$dir/metastore;create=true" \
		hive.server2.thrift.bind.host=127.0.0.1 "hive.server2.thrift.port=$2" hive.server2.webui.port=0 \
		hive.server2.enable.doAs=false hive.server2.max.start.attempts=1 hive.async.log.enabled=false \
		hive.server2.logging.operation.enabled=false hive.server2.materializedviews.registry.impl=DUMMY \
		hive.notification.event.poll.interval=0 "hive.exec.local.scratchdir=$dir/scratch" "${engine[@]}" "${@:3}"
}

# format_namenode prepares $dir/hadoop, which must be hadoop.tmp.dir, unless that is done.
format_namenode() {
	[ ! -e "$dir/formatted" ] || return 0
	step format "${java[@]}" -XX:TieredStopAtLevel=1 org.apache.hadoop.hdfs.server.namenode.NameNode -format -force
	touch "$dir/formatted"
}

# create_metastore 3|4 prepares what hive_site names, unless that is done.
create_metastore() {
	[ ! -e "$dir/metastore/created" ] || return 0
	rm -rf "$dir/metastore"
	if [ "$1" = 3 ]; then
		# Hive creates most tables by itself, but not those for transactions.
		step schema "$jdk/bin/jrunscript" -J-XX:TieredStopAtLevel=1 -J-cp "-J$classpath:$jdk/lib/tools.jar" -e \
			'org.apache.hadoop.hive.metastore.txn.TxnDbUtil.prepDb(new org.apache.hadoop.hive.conf.HiveConf())'
	else
		step schema tar xzf "$cache"/hive4/hive-standalone-metastore-server-*-bin.tar.gz --strip-components=1 \
			--wildcards '*/scripts/metastore/upgrade/derby'
		step schema env "METASTORE_HOME=$dir" "${java[@]}" -XX:TieredStopAtLevel=1 \
			org.apache.hadoop.hive.metastore.tools.schematool.MetastoreSchemaTool -dbType derby -initSchema
	fi
	touch "$dir/metastore/created"
}

# start_hive NAME 3|4 [JVM flags] starts the HiveServer2 that hive_site describes, with its binary transport on loopback.
start_hive() {
	local main=org.apache.hive.service.server.HiveServer2
	! alive "$1" || return 0
	if [ "$2" = 3 ]; then
		main=LoopbackHiveServer2
		install -D /dev/stdin "${classpath%%:*}/META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider" <<<OneJobAtATime
	fi
	step javac "$jdk/bin/javac" -proc:none -cp "$classpath" -d "${classpath%%:*}" "$servers/hive$2"/*.java
	start "$1" "${java[@]}" -Xmx3g "${@:3}" "$main"
}
