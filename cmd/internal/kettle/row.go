package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const maxFields = 5000

// row is the fields that pass between two steps, each with what is known of its value.
type row[T any] struct {
	names  []string
	values []T
	// open means that SELECT * has brought more fields, in an unknown order. removed are some that it no longer has.
	open    bool
	removed []string
}

func (r *row[T]) add(name string, value T) {
	r.names, r.values = append(r.names, name), append(r.values, value)
}

// find returns a field's position. As in Kettle, case does not matter. An open row gains the field from discover.
func (r *row[T]) find(name string, discover func(string) T) (int, error) {
	same := func(other string) bool { return strings.EqualFold(name, other) }
	if i := slices.IndexFunc(r.names, same); i >= 0 {
		return i, nil
	}
	if !r.open || name == "" || slices.ContainsFunc(r.removed, same) {
		return 0, fmt.Errorf("it uses the field %q, which no step before it is known to give; name it with AS in the SQL", name)
	}
	r.add(name, discover(name))
	return len(r.names) - 1, nil
}

// pick makes the row these fields, in this order and under their new names.
func (r *row[T]) pick(fields []field, keepOthers bool, discover func(string) T) error {
	var picked row[T]
	used := map[int]bool{}
	for _, f := range fields {
		i, err := r.find(f.Name, discover)
		if err != nil {
			return err
		}
		picked.add(cmp.Or(f.Rename, f.Name), r.values[i])
		used[i] = true
	}
	if keepOthers {
		// Kettle puts them last, in the order of their names.
		for _, name := range slices.Sorted(slices.Values(r.names)) {
			if i := slices.Index(r.names, name); !used[i] {
				picked.add(name, r.values[i])
			}
		}
		picked.open, picked.removed = r.open, r.removed
	}
	*r = picked
	return nil
}

// selectValues does what the three tabs of that step do, in Kettle's order.
func (r *row[T]) selectValues(s *step, discover func(string) T, convert func(T, field) (T, error)) error {
	if len(r.names)+len(s.Fields)+len(s.Removed)+len(s.Converted) > maxFields {
		return fmt.Errorf("it has more than the limit of %d fields", maxFields)
	}
	if len(s.Fields) > 0 {
		if err := r.pick(s.Fields, s.KeepOthers.yes(), discover); err != nil {
			return err
		}
	}
	for _, name := range s.Removed {
		i, err := r.find(name, discover)
		if err != nil {
			return err
		}
		r.names, r.values, r.removed = slices.Delete(r.names, i, i+1), slices.Delete(r.values, i, i+1), append(r.removed, name)
	}
	for _, f := range s.Converted {
		i, err := r.find(f.Name, discover)
		if err != nil {
			return err
		}
		if r.values[i], err = convert(r.values[i], f); err != nil {
			return fmt.Errorf("the field %q: %w", f.Name, err)
		}
		r.names[i] = cmp.Or(f.Rename, r.names[i])
	}
	return nil
}
