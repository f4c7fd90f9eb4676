package parquet

import (
	"errors"
	"slices"
	"strings"

	meta "github.com/parquet-go/parquet-go/format"

	"ch2hive/export/batch"
	"ch2hive/export/format/internal/columnar"
)

// stored is an element of a file's schema, with the levels at which it is present and at which it repeats.
type stored struct {
	meta.SchemaElement
	rep, def byte
	children []*stored
	leaf     int
}

func (s *stored) repeated() bool { return s.RepetitionType.V == meta.Repeated }

// parseSchema makes a tree of the depth-first list in a footer.
func parseSchema(elements []meta.SchemaElement) (*stored, error) {
	var leaves int
	var parse func(parent *stored) *stored
	parse = func(parent *stored) *stored {
		s := &stored{SchemaElement: elements[0], leaf: leaves}
		elements = elements[1:]
		if parent != nil {
			s.rep = parent.rep + columnar.Bit(s.repeated())
			s.def = parent.def + columnar.Bit(s.RepetitionType.V != meta.Required)
		}
		if s.NumChildren.V == 0 && s.Type.Valid {
			leaves++
		}
		for len(s.children) < int(s.NumChildren.V) && len(elements) > 0 {
			s.children = append(s.children, parse(s))
		}
		return s
	}
	if len(elements) == 0 {
		return nil, errors.New("the Parquet file has no schema")
	}
	return parse(nil), nil
}

// planFields finds each field among a group's children.
func (r *reader) planFields(fields []batch.Field, group *stored) ([]*assembler, error) {
	var out []*assembler
	for _, f := range fields {
		named := slices.DeleteFunc(slices.Clone(group.children), func(s *stored) bool { return !strings.EqualFold(s.Name, f.Name) })
		switch len(named) {
		case 0:
			out = append(out, &assembler{field: f, bytes: &r.bytes})
		case 1:
			a, err := r.plan(f, named[0], false)
			if err != nil {
				return nil, err
			}
			out = append(out, a)
		default:
			return nil, unsupportedf("it has several columns named %s", f.Name)
		}
	}
	return out, nil
}

// plan reads s as f. isElement says that s repeats because it is the element of the list above it.
func (r *reader) plan(f batch.Field, s *stored, isElement bool) (a *assembler, err error) {
	a = &assembler{field: f, def: s.def, bytes: &r.bytes}
	first := len(r.cursors)
	bare := s.repeated() && !isElement
	wraps := !bare && len(s.children) == 1 && s.children[0].repeated()
	switch kind := f.Type.Kind; {
	case kind == batch.List && bare:
		a.def--
		err = r.planEntries(a, s, true, s)
	case kind == batch.List && wraps && isOwnElement(s.children[0], s.Name):
		err = r.planEntries(a, s.children[0], true, s.children[0])
	case kind == batch.List && wraps, kind == batch.Map && wraps && len(s.children[0].children) == 2:
		err = r.planEntries(a, s.children[0], false, s.children[0].children...)
	case kind == batch.Struct && !bare && !s.ConvertedType.Valid:
		a.children, err = r.planFields(f.Type.Elems, s)
	case len(s.children) == 0 && !bare:
		if a.decode, err = newDecoder(f.Type, &s.SchemaElement, r.clock); a.decode != nil {
			r.cursors = append(r.cursors, &cursor{leaf: s.leaf})
		}
	}
	if a.cursors = slices.Clone(r.cursors[first:]); err == nil && len(a.cursors) == 0 {
		err = unsupportedf("its column %s is not stored as %s", s.Name, f.Type.Name)
	}
	return a, err
}

// isOwnElement applies the specification's rules for lists that old writers made without a group around each element.
func isOwnElement(repeated *stored, listName string) bool {
	return len(repeated.children) != 1 || repeated.Name == "array" || repeated.Name == listName+"_tuple"
}

// planEntries reads the parts as the element of a list, or the key and the value of a map.
func (r *reader) planEntries(a *assembler, repeated *stored, isElement bool, parts ...*stored) error {
	a.rep = repeated.rep
	for i, s := range parts {
		child, err := r.plan(a.field.Type.Elems[i], s, isElement)
		if err != nil {
			return err
		}
		a.children = append(a.children, child)
	}
	return nil
}
