package hiveddl

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const outputFormatSetting = "hive.ddl.output.format"

// jsonDescription is what DESCRIBE EXTENDED prints as JSON: the metastore's own objects.
type jsonDescription struct {
	Columns       []rawColumn
	TableInfo     *jsonObject
	PartitionInfo *jsonObject
}

type jsonObject struct {
	TableType     string
	PartitionKeys []rawColumn
	Parameters    map[string]string
	SD            struct {
		Cols        []rawColumn
		Location    string
		InputFormat string
		NumBuckets  int
		SkewedInfo  struct{ SkewedColNames []string }
		SerDeInfo   struct {
			SerializationLib string
			Parameters       map[string]string
		}
	}
}

func (c *Catalog) tableFromJSON(ctx context.Context, name Name) (*Table, error) {
	// Without a column path Hive loads every partition, to add up statistics. The path "." selects all columns.
	d, err := c.describeJSON(ctx, name.SQL()+" `.`")
	if err != nil {
		return nil, err
	}
	info := d.TableInfo
	if info == nil {
		return nil, errUnknownForm
	}
	table := &Table{Name: name, External: info.TableType == "EXTERNAL_TABLE", View: strings.HasSuffix(info.TableType, "_VIEW")}
	if table.PartitionKeys, err = parseColumns(info.PartitionKeys); err != nil {
		return nil, err
	}
	table.Storage, err = info.storage(d.Columns)
	return table, err
}

func (c *Catalog) partitionFromJSON(ctx context.Context, table Name, spec Spec) (Storage, error) {
	d, err := c.describeJSON(ctx, target(table, spec))
	if err != nil {
		return Storage{}, err
	}
	if d.PartitionInfo == nil {
		return Storage{}, errUnknownForm
	}
	storage, err := d.PartitionInfo.storage(d.Columns)
	storage.Columns = slices.DeleteFunc(storage.Columns, func(c Column) bool {
		return slices.ContainsFunc(spec, func(kv KeyValue) bool { return strings.EqualFold(kv.Key, c.Name) })
	})
	return storage, err
}

func (c *Catalog) describeJSON(ctx context.Context, subject string) (d jsonDescription, err error) {
	rows, err := c.hive.Query(ctx, "DESCRIBE EXTENDED "+subject, outputFormatSetting+"=json")
	if err != nil {
		return d, err
	}
	if len(rows) != 1 {
		return d, errUnknownForm
	}
	if err := json.Unmarshal([]byte(cell(rows[0], 0)), &d); err != nil {
		return d, fmt.Errorf("%w: %w", errUnknownForm, err)
	}
	return d, nil
}

// storage takes the columns as the SerDe reports them, unless it is one that obeys the metastore.
// There the metastore's copy is better, since it keeps the case of field names.
func (o *jsonObject) storage(reported []rawColumn) (s Storage, err error) {
	s = Storage{
		Location: o.SD.Location, InputFormat: o.SD.InputFormat, Params: o.Parameters,
		SerDe: o.SD.SerDeInfo.SerializationLib, SerDeParams: o.SD.SerDeInfo.Parameters,
		Buckets: max(o.SD.NumBuckets, 0), Skewed: len(o.SD.SkewedInfo.SkewedColNames) > 0,
	}
	if formats[[2]string{s.SerDe, s.InputFormat}] != Other {
		reported = o.SD.Cols
	}
	s.Columns, err = parseColumns(reported)
	return s, err
}
