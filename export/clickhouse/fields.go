package clickhouse

import "ch2hive/export/batch"

// Fields returns the columns of a described selection, as Unpack gives them.
func (s Selection) Fields() []batch.Field {
	fields := make([]batch.Field, len(s.Columns))
	for i, column := range s.Columns {
		fields[i] = batch.Field{Name: column.Name, Type: column.Type}
	}
	return fields
}
