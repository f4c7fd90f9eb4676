package publish

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"ch2hive/export/fault"
	"ch2hive/hdfsio"
	"ch2hive/hiveddl"
)

func (t *Table) usualDir(spec hiveddl.Spec) string { return path.Join(t.root.Path, spec.Path()) }

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	return name == dir || dir == "/" || strings.HasPrefix(name, dir+"/")
}

// dirOf returns the partition's directory, and refuses a location whose path shows that it cannot be replaced.
func (t *Table) dirOf(spec hiveddl.Spec, registered *hiveddl.Partition) (string, error) {
	usual := t.usualDir(spec)
	if registered == nil {
		return usual, nil
	}
	at, err := hdfsio.ParseLocation(registered.Location)
	if err != nil {
		return "", t.badLocation(spec, registered.Location, "is not on HDFS")
	}
	below, inside := strings.CutPrefix(at.Path, t.root.Path+"/")
	switch {
	case !t.reaches(at):
		return "", t.badLocation(spec, registered.Location, "is on another file system than the table")
	case at.Path == usual:
	case len(spec) == 0, within(t.root.Path, at.Path), within(at.Path, t.home()):
		return "", t.badLocation(spec, registered.Location, "overlaps the table's root")
	case inside && strings.HasPrefix(strings.ToLower(below), spec[0].Key+"=") && !strings.EqualFold(at.Path, usual):
		return "", t.badLocation(spec, registered.Location, "overlaps the place of another partition")
	}
	return at.Path, nil
}

func (t *Table) badLocation(spec hiveddl.Spec, location, why string) error {
	return fault.Refused.Errorf("%s: its location %s %s; move its files to %s and point the partition there with ALTER TABLE ... SET LOCATION",
		t.title(spec), location, why, t.uri(t.usualDir(spec)))
}

// checkAlone refuses a directory that another partition shares, contains or lies in. Asking is slow, so the usual directory
// is only in doubt if it is there unregistered: renaming a partition of an external table leaves its files where they are.
func (t *Table) checkAlone(ctx context.Context, spec hiveddl.Spec, registered bool, dir string) error {
	usual := dir == t.usualDir(spec)
	if usual {
		if registered || len(spec) == 0 {
			return nil
		}
		if _, err := t.fs.Stat(ctx, dir); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	}
	others, err := t.config.Catalog.OtherLocations(ctx, t.config.Table.Name, spec)
	for _, other := range others {
		at, err := hdfsio.ParseLocation(other)
		switch {
		case err != nil || at.Path == t.root.Path || !within(at.Path, dir) && !within(dir, at.Path) || !t.reaches(at):
		case usual:
			return fault.Refused.Errorf("%s: another partition, perhaps a renamed one, has its files in %s; move them to that partition's own directory and point it there with ALTER TABLE ... SET LOCATION",
				t.title(spec), other)
		default:
			return t.badLocation(spec, t.uri(dir), "overlaps another partition, at "+other)
		}
	}
	return err
}

// reaches reports whether a rename can get from the table's root to at's file system.
func (t *Table) reaches(at hdfsio.Location) bool {
	if at.Authority == t.root.Authority {
		return true
	}
	ours, _ := t.config.Clusters.FS(t.root.Authority) // New has checked it
	theirs, err := t.config.Clusters.FS(at.Authority)
	return err == nil && theirs == ours
}

// CheckWritable refuses a partition that overlaps another, is out of a rename's reach or is erasure-coded. It changes nothing.
func (t *Table) CheckWritable(ctx context.Context, spec hiveddl.Spec, registered *hiveddl.Partition) error {
	dir, err := t.dirOf(spec, registered)
	if err != nil {
		return err
	}
	if err := t.checkAlone(ctx, spec, registered != nil, dir); err != nil {
		return err
	}
	if err := t.checkReplicated(ctx, dir); err != nil {
		return err
	}
	return t.checkReplicated(ctx, t.home())
}

func (t *Table) checkReplicated(ctx context.Context, dir string) error {
	entry, err := t.fs.Stat(ctx, dir)
	switch {
	case errors.Is(err, fs.ErrNotExist) && dir != "/":
		return t.checkReplicated(ctx, path.Dir(dir))
	case err != nil:
		return err
	case !entry.Dir:
		return fault.Refused.Errorf("%s is a file where a directory is needed; move it away", dir)
	case entry.ErasureCoded:
		return fault.Refused.Errorf("%s is erasure-coded, and ch2hive writes only replicated files; run: hdfs ec -setPolicy -replicate -path %[1]s", dir)
	}
	return nil
}

// CheckRoot refuses a partitioned table whose root holds entries that make MSCK REPAIR fail, and names them.
func (t *Table) CheckRoot(ctx context.Context) error {
	const maxNamed = 5
	keys := t.config.Table.PartitionKeys
	if len(keys) == 0 {
		return nil
	}
	entries, err := t.list(ctx, t.root.Path)
	var strays []string
	for _, entry := range entries {
		if !hdfsio.Hidden(entry.Name) && (!entry.Dir || !strings.HasPrefix(strings.ToLower(entry.Name), keys[0].Name+"=")) {
			strays = append(strays, entry.Name)
		}
	}
	if len(strays) == 0 {
		return err
	} else if len(strays) > maxNamed {
		strays = append(strays[:maxNamed], "and more")
	}
	return fault.Refused.Errorf("MSCK REPAIR fails while %s holds anything but partitions; move away, unless a partition is registered there: %s",
		t.root.Path, strings.Join(strays, ", "))
}
