package publish_test

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/assert"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/hdfstest"
	"ch2hive/hdfsio/retry"
	"ch2hive/hdfsio/swap"
)

const failed = "(error)"

// reader models Hive, which lists a partition and opens its files any time later. Every listing must be a whole
// version or hold the guard, and no path may ever have two contents. So however long a query waits between the two
// steps, it gets the version that it listed or a missing file.
type reader struct {
	w        *world
	hive     *fakeHive
	versions []string

	mu       sync.Mutex
	contents map[string]string
	first    string
}

func (w *world) watch(hive *fakeHive, versions ...string) *reader {
	r := &reader{w: w, hive: hive, contents: map[string]string{}}
	r.first = r.read()
	r.versions = append(versions, r.first, failed)
	return r
}

func (r *reader) Hook(call hdfstest.Call, do func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	err := do()
	if !call.Changes {
		return err
	}
	got := r.read()
	assert.Contains(r.w, r.versions, got, "after %+v", call)
	if r.hive.trusted[r.w.spec.Path()] {
		assert.Equal(r.w, r.first, got, "statistics are still trusted after %+v", call)
	}
	r.checkRepairable(r.w.root, len(r.w.spec))
	return err
}

func (r *reader) read() string {
	location := r.hive.table.Location
	if len(r.w.spec) > 0 {
		location = r.hive.locations[r.w.spec.Path()]
	}
	at, err := hdfsio.ParseLocation(location)
	if err != nil {
		return ""
	}
	rows := r.rows(at.Path)
	if slices.Contains(rows, failed) {
		return failed
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

func (r *reader) rows(dir string) (rows []string) {
	entries, _ := r.w.fs.List(ctx, dir) // Hive takes a missing directory for an empty one
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		switch {
		case hdfsio.Hidden(entry.Name):
		case entry.Dir:
			rows = append(rows, r.rows(name)...)
		case entry.Name == swap.GuardName && entry.Size > 0:
			rows = append(rows, failed)
		default:
			data, err := retry.ReadFile(ctx, r.w.fs, name)
			assert.NoError(r.w, err)
			if before, used := r.contents[name]; used {
				assert.Equal(r.w, before, string(data), "%s was reused", name)
			}
			r.contents[name] = string(data)
			rows = append(rows, strings.Fields(string(data))...)
		}
	}
	return rows
}

// checkRepairable asserts what MSCK needs: above the partitions only directories, and below the root no empty one.
func (r *reader) checkRepairable(dir string, levels int) {
	if levels == 0 {
		return
	}
	entries, _ := r.w.fs.List(ctx, dir)
	assert.True(r.w, dir == r.w.root || len(entries) > 0, "%s is empty", dir)
	for _, entry := range entries {
		if !hdfsio.Hidden(entry.Name) && assert.True(r.w, entry.Dir, entry.Name) {
			r.checkRepairable(path.Join(dir, entry.Name), levels-1)
		}
	}
}
