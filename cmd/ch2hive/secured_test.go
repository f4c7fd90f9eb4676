//go:build stack && slow

package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"ch2hive/cmd/internal/stacktest"
	"ch2hive/hdfsio"
	"ch2hive/hdfsio/kerberos"
	"ch2hive/hiveddl/hs2"
)

// elsewhere returns the scene with a copy of its servers' addresses, for a test to replace some.
func (s *scene) elsewhere() *scene {
	moved := *s
	moved.Env = s.For(s.t)
	moved.Stack = new(*s.Stack)
	return &moved
}

// onClickHouse returns the scene with no rows, on a server that lasts no longer than the test.
func (s *scene) onClickHouse(url, httpURL string) *scene {
	moved := s.elsewhere()
	moved.Stack.ClickHouseURL, moved.Stack.HTTPURL, moved.rows = url, httpURL, 0
	moved.ClickHouse("CREATE DATABASE {db}")
	return moved
}

// onSecuredCluster returns the scene with its Hive table on a Kerberized cluster, and a way to run that cluster's script.
func (s *scene) onSecuredCluster() (_ *scene, cluster func(args ...string) string) {
	dir := s.t.TempDir()
	cluster = func(args ...string) string {
		return stacktest.Script(s.t, "servers/secure-hdfs", append([]string{dir}, args...)...)
	}
	s.t.Cleanup(func() { cluster("down") })
	cluster("up", "24100")
	cluster("hive")
	exported, err := exec.Command("env", "-i", "bash", "-c", cluster("env")+"exec env").Output()
	require.NoError(s.t, err)
	vars := map[string]string{}
	for line := range strings.Lines(string(exported)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		vars[name] = value
	}
	getenv := func(name string) string { return vars[name] }

	moved, login := s.elsewhere(), kerberos.NewLogin(getenv)
	moved.Env = moved.With("KRB5_CONFIG="+vars["KRB5_CONFIG"], "CH2HIVE_KEYTAB="+vars["CH2HIVE_KEYTAB"])
	moved.Stack.HadoopConf, moved.Stack.HiveURL = vars["HADOOP_CONF_DIR"], vars["CH2HIVE_HIVE"]
	url, err := hs2.ParseURL(moved.Stack.HiveURL)
	require.NoError(s.t, err)
	moved.Stack.Hive = hs2.NewPool(hs2.Config{URL: url, Kerberos: login})
	s.t.Cleanup(moved.Stack.Hive.Close)
	clusters, err := hdfsio.NewClusters(getenv, login)
	require.NoError(s.t, err)
	s.t.Cleanup(clusters.Close)
	moved.Stack.HDFS, err = clusters.FS("prod")
	require.NoError(s.t, err)

	cluster("dfs", "-mkdir", "-p", moved.Path("notes"))
	cluster("dfs", "-chown", "-R", "etl:etl", "/tests")
	moved.Hive("CREATE DATABASE {db} LOCATION '" + moved.Path("") + "'")
	moved.Hive("CREATE EXTERNAL TABLE {db}.notes (id bigint, note string) PARTITIONED BY (day string) " + commaSeparated)
	return moved, cluster
}

func TestSyncOnAKerberizedClusterThroughAFailover(t *testing.T) {
	s, cluster := newScene(t).onSecuredCluster()
	s.With("CH2HIVE_KEYTAB=", "KRB5CCNAME=FILE:"+t.TempDir()+"/none").Run(s.sync()...).RequireCode(2, "kinit")
	s.publish()
	first := s.inHive()

	s.grow(1)
	run := s.startReading(s.Stack.ClickHouseURL)
	cluster("kill", "nn1")
	cluster("kill", "dn1")
	run.resume()
	cluster("haadmin", "-ns", "prod", "-transitionToActive", "--forceactive", "nn2")
	run.Wait().RequireCode(0)
	s.requirePublished()

	s.OK(on(notes, "rollback", "--date", s.day)...)
	require.Equal(t, first, s.inHive())
}

// startClickHouseVariant returns a function that kills one of its servers.
func startClickHouseVariant(t *testing.T, variant, port string) (kill func(name string)) {
	const script = "servers/clickhouse-variants"
	dir := t.TempDir()
	t.Cleanup(func() { stacktest.Script(t, script, "stop", dir) })
	stacktest.Script(t, script, variant, dir, port)
	return func(name string) { stacktest.Script(t, script, "stop", dir, name) }
}

const notesColumns = " (id Int64, note Nullable(String), day Date) "

func TestSyncFromClickHouse18(t *testing.T) {
	const url = "http://127.0.0.1:24121"
	startClickHouseVariant(t, "old", "24120")
	s := newScene(t).onClickHouse(url, url)
	s.ClickHouse("CREATE TABLE " + notes + notesColumns + "ENGINE = MergeTree PARTITION BY day ORDER BY id")
	s.grow(blockRows)
	s.ClickHouse(fmt.Sprintf("INSERT INTO %s VALUES (-1, NULL, '%s'), (-2, '雷达', '%[2]s')", notes, s.day))
	s.publish()
	require.Equal(t, "ok", s.state())

	s.grow(1)
	require.Equal(t, "changed", s.state())
	s.publish("--pieces", "3", "--clickhouse", "jdbc:clickhouse://127.0.0.1:24121/default?user=reader&password=s3cret")
	require.Equal(t, "ok", s.state())
	s.RequireSameDay(notes, s.day)
}

func TestSyncFromADistributedTable(t *testing.T) {
	kill := startClickHouseVariant(t, "cluster", "24130")
	home := newScene(t)
	s := home.onClickHouse("clickhouse://127.0.0.1:24130", "http://127.0.0.1:24134")
	var servers []*scene
	// Two replicas of the first shard, and then the second shard.
	for host, firstRow := range map[string]int{"127.0.1.1": 0, "127.1.0.1": 0, "127.1.1.1": 1_000_000} {
		server := home.onClickHouse("", "http://"+host+":24134")
		server.ClickHouse("CREATE TABLE {db}.notes" + notesColumns + "ENGINE = MergeTree PARTITION BY day ORDER BY id")
		server.rows, servers = firstRow, append(servers, server)
	}
	s.ClickHouse("CREATE TABLE " + notes + notesColumns + "ENGINE = Distributed(pair, {db}, notes)")
	grow := func(rows int) {
		for _, server := range servers {
			server.grow(rows)
		}
	}

	grow(blockRows)
	require.Equal(t, 2*blockRows, s.publish("--json").Line().Rows)
	grow(1)
	s.publish("--pieces", "4", "--clickhouse", s.Stack.HTTPURL)
	require.Equal(t, "ok", s.state())

	grow(1)
	kill("a1")
	s.publish()
	whole := s.inHive()

	kill("b")
	s.Run(s.sync("--force")...).RequireCode(1, "127.1.1.1")
	require.Equal(t, whole, s.inHive())
	s.requireTidy()
}
