package main

// format is one kind of file, as each contender is told to write it. All use the same codec.
type format struct {
	storage    string // the end of Hive's CREATE TABLE
	clickHouse string // ClickHouse's name for the format
	settings   string // ClickHouse's
	suffix     string
	spark      []string // the format, then its options
}

var formats = map[string]format{
	// Tabs are the nearest that ClickHouse's own text comes to what Hive reads.
	"text": {
		storage:    `ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'`,
		clickHouse: "TabSeparated", settings: "output_format_parallel_formatting = 1", suffix: ".gz",
		spark: []string{"csv", "compression=gzip", "sep=\t", `nullValue=\N`},
	},
	"parquet": {
		storage:    "STORED AS PARQUET TBLPROPERTIES ('parquet.compression' = 'SNAPPY')",
		clickHouse: "Parquet", settings: "output_format_parquet_compression_method = 'snappy'", suffix: ".parquet",
		spark: []string{"parquet", "compression=snappy"},
	},
	"orc": {
		storage:    "STORED AS ORC TBLPROPERTIES ('orc.compress' = 'ZLIB')",
		clickHouse: "ORC", settings: "output_format_orc_compression_method = 'zlib'", suffix: ".orc",
		spark: []string{"orc", "compression=zlib"},
	},
}

// statisticsText is the sample table's own layout.
var statisticsText = format{
	storage:    "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' TBLPROPERTIES ('skip.header.line.count' = '1')",
	clickHouse: "CSVWithNames", settings: "output_format_parallel_formatting = 1", suffix: ".gz",
	spark: []string{"csv", "compression=gzip", "header=true", `nullValue=\N`},
}
