package plan

import (
	"slices"

	"ch2hive/export/clickhouse"
	"ch2hive/export/clickhouse/chsql"
	"ch2hive/export/fault"
	"ch2hive/hiveddl"
)

// DeletedColumn follows the target's columns in the plan of a merge that has `deleted`.
const DeletedColumn = "ch2hive_deleted"

// looseKinds have no equality that a join can go by.
var looseKinds = []hiveddl.Kind{hiveddl.Float, hiveddl.Double, hiveddl.Array, hiveddl.Map, hiveddl.Struct}

// fitMerge finds the key's columns. A partition key is the same for all of a day's rows, and so tells none apart.
func (p *Plan) fitMerge() error {
	for _, name := range p.Job.Merge.Key {
		i := indexOf(p.Table.Columns, name)
		switch {
		case i < 0 && indexOf(p.Table.PartitionKeys, name) >= 0:
		case i < 0:
			return fault.Usage.Errorf("merge: the key %s is no column of %v. Fix: name Hive's columns", name, p.Table.Name)
		case slices.Contains(looseKinds, p.Table.Columns[i].Type.Kind):
			return fault.Usage.Errorf("merge: the key %s is a %v, which cannot be matched exactly. Fix: choose a whole number, a decimal, a string or a time", name, p.Table.Columns[i].Type)
		default:
			p.Key = append(p.Key, p.Table.Columns[i].Name)
		}
	}
	if len(p.Key) == 0 {
		return fault.Usage.Errorf("merge: the key has only partition keys. Fix: add a column that tells the rows apart")
	}
	if p.Deletes() {
		p.Columns = append(slices.Clip(p.Columns), hiveddl.Column{Name: DeletedColumn, Type: hiveddl.Type{Kind: hiveddl.Boolean}})
	}
	return nil
}

// Deletes reports whether the plan has a DeletedColumn.
func (p *Plan) Deletes() bool { return p.Job.Merge != nil && p.Job.Merge.Deleted != "" }

// deletedFlag takes NULL for false, as WHERE does.
func (p *Plan) deletedFlag(source *clickhouse.Table) (clickhouse.Column, error) {
	value := chsql.Group(p.Job.Merge.Deleted)
	if names := named(source, p.Job.Merge.Deleted); len(names) == 1 {
		if column, _ := source.Column(names[0]); column.Type.IsText() || column.Type.Enum != nil {
			return clickhouse.Column{}, fault.Usage.Errorf("merge: `deleted` names a column of type %s, which has no plain false. Fix: write a condition, such as \"%s = 'yes'\"", column.Type.Name, column.Name)
		}
		value = chsql.Ident(names[0])
	}
	return clickhouse.Column{Name: DeletedColumn, Expr: "toUInt8(ifNull(" + value + " != 0, 0))"}, nil
}
