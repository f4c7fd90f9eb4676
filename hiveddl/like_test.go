package hiveddl

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATableLikeAnotherNeverOwnsItsFiles(t *testing.T) {
	model := &Table{Name: Name{"d", "t"}, Storage: Storage{Params: map[string]string{
		"EXTERNAL": "TRUE", "external.table.purge": "true", "TRANSLATED_TO_EXTERNAL": "TRUE", "transactional": "true", "numRows": "7", "orc.compress": "NONE",
	}}}
	assert.Equal(t, "CREATE EXTERNAL TABLE `s`.`x` LIKE `d`.`t` LOCATION 'hdfs://nn/x' TBLPROPERTIES "+
		"('bucketing_version'='1', 'external.table.purge'='false', 'k'='v', 'orc.compress'='NONE')",
		CreateLike(Name{"s", "x"}, model, "hdfs://nn/x", map[string]string{"k": "v"}))
}

func TestAPartitionStoredOtherwiseIsRefused(t *testing.T) {
	table := &Table{Storage: Storage{SerDe: lazySerDe, Buckets: 4, SerDeParams: map[string]string{"field.delim": ",", "escape.delim": "27"}}}
	assert.NoError(t, table.CheckStoredAlike(&Partition{Storage: Storage{SerDe: lazySerDe, Buckets: 4, SerDeParams: map[string]string{"field.delim": ","}}}))
	for _, other := range []Storage{
		{SerDe: csvSerDe, Buckets: 4}, {SerDe: lazySerDe, Buckets: 2}, {SerDe: lazySerDe, Buckets: 4, SerDeParams: map[string]string{"field.delim": "|"}},
	} {
		assert.ErrorIs(t, table.CheckStoredAlike(&Partition{Storage: other}), ErrUnsupported)
	}
}
