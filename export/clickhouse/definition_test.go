package clickhouse

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"ch2hive/export/clickhouse/chsql"
)

func TestADefinitionGivesKeysAndTTLs(t *testing.T) {
	d := parseDefinition("CREATE TABLE db.`TO` (`ttl` Date COMMENT 'TTL, ENGINE', `a` String CODEC(ZSTD(1)) TTL ttl + 1, INDEX i a TYPE set(1) GRANULARITY 1) " +
		"ENGINE = ReplicatedMergeTree('/p', '{replica}') PARTITION BY toYYYYMM(ttl) PRIMARY KEY ttl ORDER BY (ttl, f(a, 1)) " +
		"TTL ttl + 2 TO DISK 'cold', ttl + 3 WHERE a IN ('x', 'y'), ttl + 4 GROUP BY ttl, a SET b = max(b), c = min(c), ttl + 5 SETTINGS index_granularity = 8192")
	var rules []string
	for _, rule := range d.ttls() {
		rules = append(rules, rule.column+":"+rule.expr)
	}
	assert.Equal(t, []string{"a:ttl + 1", ":ttl + 3", ":ttl + 4", ":ttl + 5"}, rules)
	partition, sorting := d.keys()
	assert.Equal(t, "toYYYYMM(ttl)", partition.In(d.sql))
	assert.Len(t, sorting, 2)
	assert.Zero(t, d.target)
}

func TestAViewsRowsAreFound(t *testing.T) {
	d := parseDefinition("CREATE MATERIALIZED VIEW db.v REFRESH EVERY 1 DAY TO other.`t.x` (`n` Int8) AS SELECT n FROM db.q")
	assert.Equal(t, chsql.Name{Database: "other", Table: "t.x"}, d.storedIn())
	assert.Equal(t, "SELECT n FROM db.q", d.query.In(d.sql))
}

func FuzzParseDefinition(f *testing.F) {
	f.Add("CREATE TABLE d.t (a Date TTL a + 1) ENGINE = Distributed(c, d, t) ORDER BY (a DESC) TTL a GROUP BY a SET a = a, a AS SELECT 1")
	f.Fuzz(func(t *testing.T, sql string) {
		d := parseDefinition(sql)
		d.keys()
		d.argument(1)
		for _, rule := range d.ttls() {
			assert.Contains(t, sql, rule.expr)
		}
	})
}
