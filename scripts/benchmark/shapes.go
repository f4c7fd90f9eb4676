package main

import (
	"fmt"
	"strings"

	"ch2hive/scripts/tables"
)

// shape is a kind of table, partitioned on both sides by a column "day".
type shape interface {
	createSource(name string) string
	fill(name, day string, rows int) string
	// createTarget leaves out how the table is stored.
	createTarget(name string) string
}

var shapes = map[string]shape{
	"statistics": statistics{},
	"strings": columns{
		{"id", "Int64", "bigint", "number"},
		{"url", "String", "string", "concat('https://example.com/', lower(hex(sipHash128(h))), '/item/', toString(h % 100000))"},
		{"body", "String", "string", "arrayStringConcat(arrayMap(i -> lower(hex(intHash32(intHash64(h + i) % 5000))), range(20 + h % 80)), ' ')"},
	},
	"floats": columns{
		{"id", "Int64", "bigint", "number"},
		{"at", "DateTime64(3)", "timestamp", "addMilliseconds(toDateTime64(day, 3), h % 86400000)"},
		{"seen", "DateTime", "timestamp", "toDateTime(day) + number % 86400"},
		{"x", "Float64", "double", "intHash64(h + 1) / 1e17"},
		{"y", "Float64", "double", "sin(h % 1000003) * 1000"},
		{"price", "Float64", "double", "(h % 1000000) / 100"},
		{"load", "Float32", "float", "intHash32(h) / 4e9"},
		{"temperature", "Float32", "float", "(intHash64(h + 2) % 800) / 10 - 30"},
	},
	"lowcardinality": numbered(12, func(i int) column {
		return column{"", "LowCardinality(String)", "string", fmt.Sprintf("concat('label-', hex(intHash32(intHash64(h + %d) %% %d)))", i, 2<<i)}
	}),
	"wide": numbered(200, func(i int) column {
		value := fmt.Sprintf("if(intHash64(h + %d) %% 4 = 0, NULL, intHash32(h + %[1]d) %% 10000)", i)
		return []column{
			{"", "Nullable(Int32)", "int", value},
			{"", "Nullable(Int64)", "bigint", value + " * 1000003"},
			{"", "Nullable(Decimal(12, 2))", "decimal(12,2)", "toDecimal64(" + value + ", 2) / 100"},
			{"", "Nullable(String)", "string", "concat('v', toString(" + value + "))"},
		}[i%4]
	}),
	"nested": columns{
		{"id", "Int64", "bigint", "number"},
		{"scores", "Array(Int32)", "array<int>", "arrayMap(i -> intHash32(h + i) % 1000, range(h % 12))"},
		{"tags", "Array(String)", "array<string>", "arrayMap(i -> concat('tag', toString(intHash32(h - i) % 500)), range(h % 5))"},
		{"counts", "Map(String, Int64)", "map<string,bigint>", "map('views', h % 10000, 'clicks', h % 97)"},
		{"place", "Tuple(city String, floor Int32)", "struct<city:string,`floor`:int>", "(concat('city', toString(h % 300)), h % 40)"},
	},
}

// statistics is the sample table, without its TTL so that loaded rows stay.
type statistics struct{}

func (statistics) createSource(name string) string {
	create, _, _ := strings.Cut(tables.CreateSource(name), "\nTTL ")
	return create
}

func (statistics) fill(name, day string, rows int) string { return tables.Fill(name, day, 0, rows) }

func (statistics) createTarget(name string) string {
	create, _, _ := strings.Cut(tables.CreateTarget(name), "\nROW FORMAT ")
	return create
}

// column has its type on each side, and a value in terms of the row's number, its hash h, and the day.
type column struct{ name, clickHouse, hive, value string }

type columns []column

// numbered returns an id and n further columns.
func numbered(n int, nth func(int) column) columns {
	all := columns{{"id", "Int64", "bigint", "number"}}
	for i := range n {
		c := nth(i)
		c.name = fmt.Sprintf("c%d", i)
		all = append(all, c)
	}
	return all
}

func (cs columns) join(text func(column) string) string {
	parts := make([]string, len(cs))
	for i, c := range cs {
		parts[i] = text(c)
	}
	return strings.Join(parts, ", ")
}

func (cs columns) createSource(name string) string {
	return fmt.Sprintf("CREATE TABLE %s (%s, day Date) ENGINE = MergeTree PARTITION BY day ORDER BY id",
		name, cs.join(func(c column) string { return "`" + c.name + "` " + c.clickHouse }))
}

func (cs columns) fill(name, day string, rows int) string {
	return fmt.Sprintf("INSERT INTO %s WITH toDate('%s') AS day, cityHash64(number, day) AS h SELECT %s, day FROM numbers(%d)",
		name, day, cs.join(func(c column) string { return c.value }), rows)
}

func (cs columns) createTarget(name string) string {
	return fmt.Sprintf("CREATE EXTERNAL TABLE %s (%s) PARTITIONED BY (day string)",
		name, cs.join(func(c column) string { return "`" + c.name + "` " + c.hive }))
}
