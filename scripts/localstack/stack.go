// Package localstack talks to the servers that scripts/stack runs, for the demo, the benchmark and the tests.
package localstack

import (
	"fmt"
	"os"
	"time"

	"ch2hive/hdfsio"
	"ch2hive/hiveddl/hs2"
)

// Zone is the servers' time zone, Asia/Shanghai.
var Zone = time.FixedZone("Asia/Shanghai", 8*60*60)

// DaysAgo returns the servers' date n days ago, such as 2024-10-16.
func DaysAgo(n int) string { return time.Now().In(Zone).AddDate(0, 0, -n).Format(time.DateOnly) }

// Stack is a running ClickHouse, HDFS and Hive.
type Stack struct {
	ClickHouseURL string // of the native port
	HTTPURL       string // of ClickHouse's HTTP port
	HiveURL       string
	HadoopConf    string // a directory

	Hive *hs2.Pool
	HDFS hdfsio.FS

	clusters *hdfsio.Clusters
}

// Connect finds the stack by the variables that "scripts/stack env" prints.
func Connect() (*Stack, error) {
	s := &Stack{}
	for name, field := range map[string]*string{
		"CH2HIVE_CLICKHOUSE": &s.ClickHouseURL, "CLICKHOUSE_HTTP": &s.HTTPURL,
		"CH2HIVE_HIVE": &s.HiveURL, "HADOOP_CONF_DIR": &s.HadoopConf,
	} {
		if *field = os.Getenv(name); *field == "" {
			return nil, fmt.Errorf(`%s is not set; run: scripts/stack up && eval "$(scripts/stack env)"`, name)
		}
	}
	url, err := hs2.ParseURL(s.HiveURL)
	if err != nil {
		return nil, err
	}
	s.Hive = hs2.NewPool(hs2.Config{URL: url})
	if s.clusters, err = hdfsio.NewClusters(os.Getenv, nil); err != nil {
		return nil, err
	}
	s.HDFS, err = s.clusters.FS("")
	return s, err
}

// Close disconnects from Hive and HDFS.
func (s *Stack) Close() {
	s.Hive.Close()
	s.clusters.Close()
}
