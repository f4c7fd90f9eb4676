package job

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
)

// table is written as keys "name[:type] ...", templates "key=template;..." and partitions "value,value;...".
type table struct{ keys, templates, existing string }

func (tb table) fit(j Job) (Partitioning, error) {
	var keys []Key
	for key := range strings.FieldsSeq(tb.keys) {
		name, kind, _ := strings.Cut(key, ":")
		keys = append(keys, Key{name, cmp.Or(kind, "string")})
	}
	semicolon := func(r rune) bool { return r == ';' }
	j.Target, j.Partition = "db.t", map[string]string{}
	for entry := range strings.FieldsFuncSeq(tb.templates, semicolon) {
		key, template, _ := strings.Cut(entry, "=")
		j.Partition[key] = template
	}
	var existing [][]string
	for partition := range strings.FieldsFuncSeq(tb.existing, semicolon) {
		existing = append(existing, strings.Split(partition, ","))
	}
	return j.Partitioning(keys, existing)
}

func TestPartitionValues(t *testing.T) {
	moment := time.Date(2024, 3, 7, 5, 30, 0, 0, time.UTC)
	for tb, want := range map[table]string{
		{"region pt", "PT={yyyyMMddHH};region=east", ""}: "east,2024030705",
		{"y m d", "y={yyyy};m=m{MM};d={d}", ""}:          "2024,m03,7",
		{"ts:timestamp", "ts={yyyy-MM-dd} 00:00:00", ""}: "2024-03-07 00:00:00",
		{"day", "", ""}:           "2024-03-07",
		{"anything:date", "", ""}: "2024-03-07",
		{"day:int", "", ""}:       "20240307",
		{"day", "", "20241016;test;__HIVE_DEFAULT_PARTITION__"}:        "20240307",
		{"day", "", "2024/10/16"}:                                      "2024/03/07",
		{"day", "", "2024-10-16;2024-9-30"}:                            "2024-3-7",
		{"pt", "", "2024101613"}:                                       "2024030705",
		{"month", "", "2024-10"}:                                       "2024-03",
		{"year month day", "", ""}:                                     "2024,03,07",
		{"year:int month:int day:int", "", "2024,10,16"}:               "2024,3,7",
		{"p_year p_month", "", "2024,10;2024,9"}:                       "2024,3",
		{"dt hour", "", ""}:                                            "2024-03-07,05",
		{"month dt", "", "202410,20241016"}:                            "202403,20240307",
		{"region pt", "region=east", "west,2024-10-16;east,20241016"}:  "east,20240307",
		{"region whenever", "region=east", "west,2024-10-16;west,old"}: "east,2024-03-07",
	} {
		p, err := tb.fit(Job{})
		require.NoError(t, err, tb)
		period := PeriodAt(moment, p.Unit())
		assert.Equal(t, want, strings.Join(p.Values(period), ","), tb)
		back, ok := p.Period(p.Values(period), time.UTC)
		assert.True(t, ok, tb)
		assert.Equal(t, period, back, tb)
	}
}

func TestPartitioningRefuses(t *testing.T) {
	for tb, want := range map[table]string{
		{"pt", "pt={MMdd}", ""}:                      "shows no year",
		{"pt", "pt={yyyy}", ""}:                      "shows no month",
		{"pt h", "pt={yyyyMM};h={HH}", ""}:           "shows no day",
		{"pt", "pt={yyyyMMddHHmm}", ""}:              "shortest period is an hour",
		{"pt", "pt=yyyyMMdd", ""}:                    `write "{yyyyMMdd}"`,
		{"pt", "pt=$[yyyyMMdd-1]", ""}:               "scheduler's placeholder",
		{"pt", "pt={YYYYMMdd}", ""}:                  "write yyyy",
		{"pt", "pt=all", ""}:                         "date_column: none",
		{"", "", ""}:                                 "date_column: none",
		{"day", "dt={yyyyMMdd}", ""}:                 "its keys are day",
		{"pt:int", "pt={yyyy-MM-dd}", ""}:            "cannot hold",
		{"y m:int", "y={yyyy};m={MM}", ""}:           "no leading zero",
		{"pt:smallint", "pt={yyyyMMdd}", ""}:         "in its range",
		{"pt:date", "pt={yyyyMMdd}", ""}:             `needs "{yyyy-MM-dd}"`,
		{"pt:varchar(8)", "pt={yyyy-MM-dd}", ""}:     "at most 8",
		{"day", "", "2024-10-15;20241016"}:           `partition: {day: "{yyyyMMdd}"}`,
		{"region", "", "east"}:                       `partition: {region: "east"}`,
		{"region dt", "", "east,20241016"}:           `partition: {region: "east", dt: "{yyyyMMdd}"}`,
		{"region dt", "", ""}:                        `partition: {region: "VALUE", dt: "{yyyy-MM-dd}"}`,
		{"dt region", "", ""}:                        `partition: {dt: "{yyyy-MM-dd}", region: "VALUE"}`,
		{"first last", "", "2024-10-14,2024-10-20"}:  "not one date",
		{"dt kind", "dt={yyyyMMdd}", "20241016,new"}: `kind: "new"`,
	} {
		_, err := tb.fit(Job{})
		assert.ErrorContains(t, err, want, tb)
		assert.Equal(t, fault.Usage, fault.KindOf(err), tb)
	}
}

func TestOnlySnapshotsAndMergesMayShareAPartition(t *testing.T) {
	for _, j := range []Job{{DateColumn: NoDateColumn}, {Merge: &Merge{Key: []string{"id"}}}} {
		p, err := table{}.fit(j)
		require.NoError(t, err)
		assert.False(t, p.Dated())
		assert.Equal(t, Day, p.Unit())
	}
	_, err := table{}.fit(Job{DateColumn: NoDateColumn, Where: "day = {date}"})
	assert.Error(t, err)
}

func TestOtherPartitionsHaveNoPeriod(t *testing.T) {
	p, err := table{"region y m d", "region=east;y={yyyy};m={MM};d={dd}", ""}.fit(Job{})
	require.NoError(t, err)
	assert.Equal(t, []string{"y", "m", "d"}, p.DateKeys())
	for _, values := range []string{"west,2024,10,16", "east,2023,02,29", "east,2024,1,16", "east,2024,10", "east,x,y,z"} {
		_, ok := p.Period(strings.Split(values, ","), time.UTC)
		assert.False(t, ok, values)
	}
}
