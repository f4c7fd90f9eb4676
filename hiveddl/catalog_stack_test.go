//go:build stack

package hiveddl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var day1 = Spec{{"day", "1"}}

func TestJSONAndTextDescribeAlike(t *testing.T) {
	h := newRealHive(t)
	const columns = "(a int COMMENT '中\\'文, x)\\n', `b c` struct<X:decimal(10,2),y:array<varchar(3)>>) COMMENT 'a\\nLOCATION' PARTITIONED BY (day string) "
	tests := map[string]struct {
		ddl  string
		want func(Layout) bool
	}{
		"plain": {columns, func(l Layout) bool { return l.Format == Text && l.Text.Separators[0] == 1 }},
		"space": {columns + `ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' NULL DEFINED AS ''`,
			func(l Layout) bool { return l.Text.Separators[0] == ' ' && len(l.Text.Null) == 0 }},
		"tab": {columns + `ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LINES TERMINATED BY '\n' NULL DEFINED AS ''`,
			func(l Layout) bool { return l.Text.Separators[0] == '\t' && len(l.Text.Null) == 0 }},
		"odd": {columns + `ROW FORMAT DELIMITED FIELDS TERMINATED BY '\073' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY '\'' ` +
			`NULL DEFINED AS '空😀\001  ' TBLPROPERTIES ('skip.header.line.count'='2')`,
			func(l Layout) bool {
				return string(l.Text.Separators[:2]) == ";'" && l.Text.Escape == '\\' && string(l.Text.Null) == "空😀\x01  " && l.Header == 2
			}},
		"csv": {`(a int, b date) PARTITIONED BY (day string) ROW FORMAT SERDE '` + csvSerDe + `' WITH SERDEPROPERTIES ('separatorChar'=' ')`,
			func(l Layout) bool { return l.CSV == CSVLayout{' ', '"', '\\'} && l.Columns[1].Type.Kind == String }},
		"parquet": {columns + `STORED AS PARQUET TBLPROPERTIES ('parquet.compression'='SNAPPY')`,
			func(l Layout) bool { return l.Format == Parquet && l.Codec == "snappy" }},
		"orc": {columns + `STORED AS ORC TBLPROPERTIES ('orc.force.positional.evolution'='true')`,
			func(l Layout) bool { return l.Format == ORC && l.Positional }},
		"bucketed": {columns + `CLUSTERED BY (a) INTO 2 BUCKETS`, func(l Layout) bool { return l.Reason == "it is bucketed" }},
		"skewed":   {columns + `SKEWED BY (a) ON (1)`, func(l Layout) bool { return l.Reason == "it is skewed" }},
		"avro": {`PARTITIONED BY (day string) STORED AS AVRO TBLPROPERTIES ('avro.schema.literal'=` +
			`'{"type":"record","name":"r","fields":[{"name":"a","type":"long"}]}')`,
			func(l Layout) bool { return l.Format == Other && l.Columns[0].Type.Kind == BigInt }},
	}
	for name, test := range tests {
		h.exec("CREATE EXTERNAL TABLE {db}.`"+name+"` "+test.ddl, "ALTER TABLE {db}.`"+name+"` ADD PARTITION (day='1')")
		var described [2][]any
		for i, catalog := range []*Catalog{h.Catalog, NewCatalog(withoutSettings{h.pool})} {
			table, err := catalog.Table(t.Context(), h.name(name))
			require.NoError(t, err, name)
			require.Equal(t, i == 1, table.statisticsHidden, "%s was described the other way", name)
			partition, err := catalog.Partition(t.Context(), table.Name, day1)
			require.NoError(t, err, name)
			layout, err := table.Layout(partition)
			require.NoError(t, err, name)
			assert.True(t, test.want(layout), "%s: %+v", name, layout)
			assert.Empty(t, layout.Missing, name)
			assert.Equal(t, table.Location+"/day=1", partition.Location)
			described[i] = []any{layout, table.Location, table.External, table.PartitionKeys, partition.Columns, partition.TrustsStatistics()}
		}
		assert.Equal(t, described[0], described[1], name)
	}
}

func TestAbsentObjectsAndViews(t *testing.T) {
	h := newRealHive(t)
	h.exec("CREATE EXTERNAL TABLE {db}.t (a int) PARTITIONED BY (day string)", "CREATE VIEW {db}.v AS SELECT a FROM {db}.t")
	for _, catalog := range []*Catalog{h.Catalog, NewCatalog(withoutSettings{h.pool})} {
		for _, name := range []Name{h.name("absent"), {h.database + "_absent", "t"}} {
			_, err := catalog.Table(t.Context(), name)
			assert.ErrorIs(t, err, ErrNoTable)
			_, err = catalog.Partition(t.Context(), name, day1)
			assert.ErrorIs(t, err, ErrNoTable)
			_, err = catalog.Partitions(t.Context(), name)
			assert.ErrorIs(t, err, ErrNoTable)
		}
		partition, err := catalog.Partition(t.Context(), h.name("t"), day1)
		assert.NoError(t, err)
		assert.Nil(t, partition)

		view, err := catalog.Table(t.Context(), h.name("v"))
		require.NoError(t, err)
		_, err = view.Layout(nil)
		assert.ErrorContains(t, err, "it is a view")
	}
}

func TestTextDescriptionRefusesToGuess(t *testing.T) {
	h := newRealHive(t)
	// Tabs in a comment push the rest of DESCRIBE EXTENDED out of its three cells.
	h.exec(`CREATE EXTERNAL TABLE {db}.t (a int COMMENT 'a\tb\tc') PARTITIONED BY (day string) ROW FORMAT DELIMITED NULL DEFINED AS ' '`)
	catalog := NewCatalog(withoutSettings{h.pool})
	require.NoError(t, catalog.Register(t.Context(), h.name("t"), day1, h.table("t").Location+"/day=1", ByAdd))
	_, err := catalog.Partition(t.Context(), h.name("t"), day1)
	require.ErrorIs(t, err, ErrUnsupported)
	require.ErrorContains(t, err, "allow this user to set hive.ddl.output.format")
}

func TestTableLoadsNoPartitions(t *testing.T) {
	h := newRealHive(t)
	h.exec("CREATE EXTERNAL TABLE {db}.t (a int) PARTITIONED BY (day string)", "ALTER TABLE {db}.t ADD PARTITION (day='1')")
	require.NotContains(t, h.table("t").Params, "numPartitions", "Hive adds this when it has loaded them all")
}

func TestTransactionalTablesAreRecognized(t *testing.T) {
	h := newRealHive(t)
	for i, insertOnly := range []bool{false, true} {
		kind := map[bool]string{false: "default", true: "insert_only"}[insertOnly]
		name := h.name(fmt.Sprint("t", i))
		acid := []string{"hive.support.concurrency=true", "hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager"}
		h.query("CREATE TABLE "+name.SQL()+" (a int) STORED AS ORC TBLPROPERTIES ('transactional'='true', 'transactional_properties'='"+kind+"')", acid...)
		for _, catalog := range []*Catalog{h.Catalog, NewCatalog(withoutSettings{h.pool})} {
			table, err := catalog.Table(t.Context(), name)
			require.NoError(t, err)
			layout, err := table.Layout(nil)
			require.NoError(t, err)
			assert.Equal(t, []any{Other, true, insertOnly}, []any{layout.Format, layout.Transactional, layout.InsertOnly})
		}
		h.query(DropTable(name), acid...)
	}
}

func TestPartitionValuesAreNamedAsHiveNamesThem(t *testing.T) {
	h := newRealHive(t)
	h.exec("CREATE EXTERNAL TABLE {db}.t (a int) PARTITIONED BY (v string, n int, d date)")
	table := h.table("t")
	var want []Spec
	for _, value := range []string{"华东 区", "it's; -- x", `"q"`, "#%41*/:=?{[]^}+,<>|$`"} {
		spec, err := table.Spec(map[string]string{"V": value, "n": "07", "d": "2024-1-2"})
		require.NoError(t, err)
		want = append(want, spec)
		location := table.Location + "/" + spec.Path()
		h.put(location, "1\n")
		h.exec(alter(table.Name, nil) + " ADD " + spec.SQL()) // Hive chooses the directory
		require.NoError(t, h.Register(t.Context(), table.Name, spec, location, ByAdd))
		require.NoError(t, NewCatalog(withoutSettings{h.pool}).Register(t.Context(), table.Name, spec, location, ByAdd))
		assert.Equal(t, [][]string{{"1", value, "7", "2024-01-02"}}, h.query("SELECT * FROM {db}.t WHERE "+spec.Where()))
	}
	got, err := h.Partitions(t.Context(), table.Name)
	require.NoError(t, err)
	assert.ElementsMatch(t, want, got)
}

func TestRegisterReadsTheLocationBack(t *testing.T) {
	h := newRealHive(t)
	h.exec("CREATE EXTERNAL TABLE {db}.t (a int) PARTITIONED BY (day string)")
	table := h.table("t")
	for value, how := range map[string]Registration{"msck 中": ByMSCK, "12:00": ByMSCK, "add 中:%41'": ByAdd} {
		spec := Spec{{"day", value}}
		location := table.Location + "/" + spec.Path()
		h.put(location, "1\n")
		_, bare := splitLocation(location)
		for _, spelling := range []string{bare + "/", location} {
			require.NoError(t, h.Register(t.Context(), table.Name, spec, spelling, how))
		}
		assert.Equal(t, [][]string{{"1"}}, h.query("SELECT a FROM {db}.t WHERE "+spec.Where()))
		assert.ErrorContains(t, h.Register(t.Context(), table.Name, spec, strings.Replace(location, "day=", "x=", 1), how), "but Hive reads")
	}
	assert.ErrorContains(t, h.Register(t.Context(), table.Name, day1, table.Location+"/day=1", ByMSCK), "still has no partition")

	for _, day := range []string{"7", "8"} { // the second is not read back
		h.put(table.Location+"/day="+day, day+"\n")
		require.NoError(t, h.Register(t.Context(), table.Name, Spec{{"day", day}}, table.Location+"/day="+day, ByAdd))
	}
	assert.ErrorContains(t, h.Register(t.Context(), table.Name, Spec{{"day", "8"}}, table.Location+"/day=7", ByAdd), "but Hive reads")
	assert.ElementsMatch(t, [][]string{{"7"}, {"8"}}, h.query("SELECT a FROM {db}.t WHERE day IN ('7', '8')"))
}
