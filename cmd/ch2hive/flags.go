package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"ch2hive/export/job"
)

// A flag that is named like a key of the job file sets that key: see overrides.

// jobFlags choose and describe the jobs, for every command that runs one.
func jobFlags(more ...cli.Flag) []cli.Flag {
	const which, servers = "Which job:", "Servers:"
	return append(more,
		&cli.BoolFlag{Name: "json", Usage: "print one JSON object a partition"},
		&cli.StringFlag{Category: which, Name: "source", Usage: "the ClickHouse table, as `DB.TABLE`"},
		&cli.StringFlag{Category: which, Name: "target", Usage: "the Hive table, as `DB.TABLE`"},
		&cli.StringFlag{Category: which, Name: "config", Usage: "the job `FILE`", DefaultText: "$CH2HIVE_CONFIG, else /etc/ch2hive/jobs.yaml"},
		&cli.BoolFlag{Category: which, Name: "all", Usage: "run every job in the job file"},
		&cli.StringFlag{Category: which, Name: "where", Usage: "copy only the rows for which this ClickHouse `CONDITION` holds"},
		&cli.StringFlag{Category: which, Name: "date-column", Usage: "the source `COLUMN` that says which day a row belongs to, or none for the whole table"},
		&cli.StringFlag{Category: which, Name: "timezone", Usage: "the `ZONE` of days and timestamps", DefaultText: "the one in which ClickHouse shows the column"},
		&cli.StringFlag{Category: servers, Name: "clickhouse", Usage: "`URL` such as clickhouse://user@host:9000 or http://host:8123", DefaultText: "$CH2HIVE_CLICKHOUSE"},
		&cli.StringFlag{Category: servers, Name: "hive", Usage: "`URL` such as hive2://user@host:10000, or beeline's", DefaultText: "$CH2HIVE_HIVE"},
		&cli.StringFlag{Category: servers, Name: "clickhouse-password-file", Usage: "read the password from `FILE`", DefaultText: "the URL's, else $CH2HIVE_CLICKHOUSE_PASSWORD"},
		&cli.StringFlag{Category: servers, Name: "hive-password-file", Usage: "read the password from `FILE`", DefaultText: "the URL's, else $CH2HIVE_HIVE_PASSWORD"},
	)
}

// writeFlags are jobFlags and those of the commands that write days to Hive.
func writeFlags(more ...cli.Flag) []cli.Flag {
	const guards, how = "Guards:", "How to write:"
	return jobFlags(append(more,
		dryRunFlag(),
		&cli.BoolFlag{Category: guards, Name: "force", Usage: "rewrite even a day that ClickHouse may have begun to forget"},
		&cli.BoolFlag{Category: guards, Name: "allow-shrink", Usage: "replace a day with fewer rows, if no TTL has reached it"},
		&cli.BoolFlag{Category: guards, Name: "allow-empty", Usage: "register a day that has no rows"},
		&cli.StringFlag{Category: guards, Name: "min-rows", Usage: "fail, so that the scheduler retries, while the day has fewer than `N` rows"},
		&cli.BoolFlag{Category: how, Name: "alter", Usage: "make the lossless changes to the table that ddl would print"},
		&cli.BoolFlag{Category: how, Name: "verify", Usage: "compare what Hive reads with ClickHouse after publishing"},
		&cli.StringFlag{Category: how, Name: "register", Usage: "register new partitions by `add` or msck", DefaultText: "add"},
		&cli.StringFlag{Category: how, Name: "pieces", Usage: "write a day in `N` pieces, which survive a kill"},
		&cli.StringFlag{Category: how, Name: "staging-database", Usage: "the Hive `DB` for staging tables", DefaultText: "the target's"},
		&cli.StringFlag{Category: how, Name: "threads", Usage: "encode and compress on `N` cores", DefaultText: "all that the process may use"},
		&cli.StringFlag{Category: how, Name: "max-rate", Usage: "read at most `SIZE` a second from ClickHouse, such as 50MB"},
		&cli.StringFlag{Category: how, Name: "metrics-dir", Usage: "write a Prometheus text file a job into `DIR`"},
	)...)
}

func dryRunFlag() cli.Flag {
	return &cli.BoolFlag{Name: "dry-run", Usage: "show what would be done, and change nothing"}
}

func dateFlag() cli.Flag {
	return &cli.StringFlag{Name: "date", Usage: "the `DAY`: 2024-10-16, 20241016, 2024/10/16, yesterday or today"}
}

func rangeFlags(more ...cli.Flag) []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "from", Usage: "the first `DAY`"},
		&cli.StringFlag{Name: "to", Usage: "the last `DAY`, which is included"},
	}, more...)
}

// overrides returns the job keys that flags and the environment set. The flags do not read the environment
// themselves, so that help never shows a URL's password.
func overrides(c *cli.Context) map[string]string {
	keys := map[string]string{}
	for key, variable := range map[string]string{"clickhouse": "CH2HIVE_CLICKHOUSE", "hive": "CH2HIVE_HIVE"} {
		if value := os.Getenv(variable); value != "" {
			keys[key] = value
		}
	}
	for _, name := range c.LocalFlagNames() {
		if key := strings.ReplaceAll(name, "-", "_"); slices.Contains(job.TextKeys(), key) {
			keys[key] = fmt.Sprint(c.Value(name))
		}
	}
	return keys
}
