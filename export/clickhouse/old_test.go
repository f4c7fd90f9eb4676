//go:build stack && slow

package clickhouse

import (
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

// startVariant starts servers until the test ends, and returns a function that kills one.
func startVariant(t *testing.T, variant, port string) (kill func(name string)) {
	dir := t.TempDir()
	run := func(args ...string) {
		output, err := exec.Command("../../scripts/servers/clickhouse-variants", args...).CombinedOutput()
		require.NoError(t, err, string(output))
	}
	t.Cleanup(func() { run("stop", dir) })
	run(variant, dir, port)
	return func(name string) { run("stop", dir, name) }
}

func TestClickHouse18(t *testing.T) {
	const nativePort, url = "clickhouse://127.0.0.1:23000", "http://127.0.0.1:23001"
	startVariant(t, "old", "23000")
	for name, check := range map[string]func(fixture){
		"types":       func(f fixture) { checkTypes(f, classicTypes) },
		"days":        func(f fixture) { checkDays(f, classicDates) },
		"pieces":      func(f fixture) { checkPieces(f, classicKeys) },
		"mistakes":    checkMistakes,
		"read only":   checkReadOnly,
		"cancel":      checkCancel,
		"expressions": checkExpressions,
		"fingerprint": checkFingerprint,
		"late error":  checkLateError,
		"merging":     checkMerging,
		"old syntax":  checkOldSyntax,
		"capped":      checkCapped,
		"lag":         checkLagging,
	} {
		t.Run(name, func(t *testing.T) { check(newFixture(t, url)) })
	}
	checkWrongPorts(t, hostOf(nativePort), hostOf(url))
	checkWrongPassword(t, url)
	checkWrongPassword(t, nativePort)
	_, err := Connect(t.Context(), Options{URL: nativePort})
	requireFault(t, err, fault.Usage, "use its HTTP port")
}

func checkOldSyntax(f fixture) {
	f.exec("CREATE TABLE {db}.t (day Date, n Int32) ENGINE = ReplacingMergeTree(day, (n), 8192)")
	assert.Equal(f, []string{"day"}, f.table("t").PartitionColumns)
	assert.True(f, f.table("t").Final)
}

func checkCapped(f fixture) {
	f = f.via(Options{URL: as(f.url, "capped", "")})
	_, err := f.Read(f.Context(), f.query("SELECT number FROM numbers(100000)"), 1, discard)
	requireFault(f.T, err, fault.Usage, "code 396")
}

func checkLagging(f fixture) {
	for _, name := range []string{"ahead", "behind"} {
		f.exec("CREATE TABLE {db}."+name+" (n Int32) ENGINE = ReplicatedReplacingMergeTree('/{db}', '"+name+"') ORDER BY n",
			"CREATE TABLE {db}.all_"+name+" (n Int32) ENGINE = Distributed(self, {db}, "+name+")")
	}
	f.exec("SYSTEM STOP FETCHES {db}.behind", "INSERT INTO {db}.ahead VALUES (1)")
	strict := f.via(Options{URL: f.url + "?max_replica_delay_for_distributed_queries=1"})
	for _, name := range []string{"behind", "all_behind"} {
		require.Eventually(f, func() bool {
			_, err := strict.Read(f.Context(), strict.all(name), 1, discard)
			return fault.Passing(err)
		}, patience, 200*time.Millisecond, name)
	}
	assert.True(f, f.table("all_ahead").Final)
	assert.Equal(f, []string{"1"}, f.read(f.all("all_ahead")))

	f.exec("SYSTEM START FETCHES {db}.behind", "SYSTEM SYNC REPLICA {db}.behind")
	assert.Equal(f, []string{"1"}, f.read(f.all("all_behind")))
}

func checkWrongPorts(t *testing.T, native, http string) {
	for url, text := range map[string]string{
		"http://" + native:      "ClickHouse's HTTP port",
		"https://" + http:       "does not speak TLS",
		"clickhouses://" + http: "does not speak TLS",
	} {
		_, err := Connect(t.Context(), Options{URL: url})
		requireFault(t, err, fault.Usage, text)
	}
	_, err := Connect(t.Context(), Options{URL: "clickhouse://" + http + "?dial_timeout=1s"})
	requireFault(t, err, fault.Failed, "begin the URL with http://")
}
