package clickhouse

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/clickhouse/chtype"
)

func TestScopeFillsPartitionsOnlyByTheKey(t *testing.T) {
	start := time.Date(2024, 10, 16, 0, 0, 0, 0, time.UTC)
	fills := func(key, zone string, length time.Duration, fixed ...string) bool {
		scope := Scope{
			Where: append([]string{"in the period"}, fixed...), Fixed: fixed, Period: Period{start, start.Add(length)},
			Date: &DateColumn{Name: "at", Type: chtype.Type{Base: "DateTime", Zone: zone}},
		}
		return scope.fillsPartitions(parseDefinition("CREATE TABLE t (`at` DateTime) ENGINE = MergeTree "+key+" ORDER BY at"), time.UTC)
	}
	const day = 24 * time.Hour
	for key := range strings.SplitSeq("at|toDate(at)|toYYYYMMDD(`at`)|(region, toStartOfHour(at))", "|") {
		assert.True(t, fills("PARTITION BY "+key, "", day), key)
	}
	for key := range strings.SplitSeq("tuple()|region|toYYYYMM(at)|toDayOfWeek(at)|toDate(other)|toDate(at, 'Asia/Tokyo')|toYYYYMMDD(at) % 7", "|") {
		assert.False(t, fills("PARTITION BY "+key, "", day), key)
	}
	assert.False(t, fills("", "", day))
	assert.False(t, fills("PARTITION BY toDate(at)", "", time.Hour))
	assert.False(t, fills("PARTITION BY toDate(at)", "Asia/Tokyo", day))
	assert.False(t, fills("PARTITION BY toDate(at)", "", day, "region"))
	assert.True(t, fills("PARTITION BY (toDate(at), region)", "", day, "region"))
}

func TestCopiesOfATableShareNoReplicationPath(t *testing.T) {
	d := parseDefinition("CREATE TABLE db.t (`day` Date, `v` UInt8 COMMENT 'TTL' TTL day + 1) ENGINE = ReplicatedReplacingMergeTree('/tables/t', '{replica}', v) " +
		"PARTITION BY day ORDER BY day TTL day + 7 SETTINGS index_granularity = 8192 COMMENT 'kept'")
	d.engine = "ReplicatedReplacingMergeTree"
	name := chsql.Name{Database: "db", Table: "copy"}
	assert.Equal(t, "CREATE TABLE IF NOT EXISTS `db`.`copy` (`day` Date, `v` UInt8 COMMENT 'TTL') ENGINE = ReplacingMergeTree(v) "+
		"PARTITION BY day ORDER BY day SETTINGS index_granularity = 8192 COMMENT 'kept'", d.archiveSQL(name))
	assert.Regexp(t, `\) ENGINE = MergeTree PARTITION BY day ORDER BY day TTL day \+ 7 SETTINGS index_granularity = 8192, assign_part_uuids = 1, .* COMMENT 'kept'$`, d.stagingSQL(name))
}
