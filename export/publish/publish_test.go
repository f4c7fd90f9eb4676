package publish_test

import (
	"context"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
	"ch2hive/export/publish"
	"ch2hive/hdfsio/hdfstest"
	"ch2hive/hdfsio/retry"
	"ch2hive/hdfsio/swap"
	"ch2hive/hiveddl"
)

// stopAfter stops the process after its first rename to a path with this ending.
func stopAfter(ending string) hdfstest.Hook {
	stopped := false
	return func(call hdfstest.Call, do func() error) error {
		if stopped {
			return hdfstest.ErrStopped
		}
		stopped = call.To != "" && strings.HasSuffix(call.To, ending)
		return do()
	}
}

func TestALiveHolderIsNamedAndLeftAlone(t *testing.T) {
	onModel(t, day, func(w *world, _ *fakeHive) {
		require.NoError(w, w.start().locked(func(tx *publish.Tx) error {
			scratch, err := tx.Scratch(ctx, "out")
			require.NoError(w, err)
			time.Sleep(time.Hour)
			start := time.Now()
			w.at(otherDay).must("x")
			assert.Zero(w, time.Since(start))
			err = w.start().sync("y")
			assert.Equal(w, fault.Locked, fault.KindOf(err))
			assert.ErrorContains(w, err, "etl on worker2, pid 42")
			assert.Less(w, time.Since(start), 2*time.Second)
			w.put(scratch.Path+"/000000_0", "a\n")
			require.NoError(w, tx.Adopt(ctx, scratch.Path))
			_, err = tx.Commit(ctx, manifestOf("a"))
			return err
		}))
		assert.Regexp(w, `^000000_0_copy_\d+$`, w.state().Files[0].Name)
		w.requireTidy()
	})
}

func TestAnotherDaysRunFinishesAnInterruptedSwap(t *testing.T) {
	onModel(t, day, func(w *world, hive *fakeHive) {
		w.must(oldRows)
		r := w.start(stopAfter(swap.GuardName))
		require.Error(w, r.write(newRows))
		_, err := w.start().Snapshot(ctx, day, r.registered())
		assert.ErrorIs(w, err, publish.ErrSwapping)
		w.at(otherDay).must("x")
		assert.Equal(w, newRows, w.watch(hive).read())
		w.requireTidy()
	})
}

func TestCostDoesNotGrowWithTheTable(t *testing.T) {
	onModel(t, day, func(w *world, hive *fakeHive) {
		for i := range 50 {
			other := w.at(hiveddl.Spec{{Key: "day", Value: "x" + strconv.Itoa(i)}})
			other.must("a")
			other.must("b")
		}
		calls := 0
		r := w.start(func(_ hdfstest.Call, do func() error) error { calls++; return do() })
		require.NoError(w, r.Recover(ctx))
		assert.Equal(w, 4, calls)
		for _, statements := range []int{2, 1} { // a new day, then a rewrite
			hive.statements = -1 // the caller's own description
			w.must("a")
			assert.Equal(w, statements, hive.statements)
		}
	})
}

func TestKeptVersionsAndPiecesExpire(t *testing.T) {
	onModel(t, day, func(w *world, hive *fakeHive) {
		then(oldDay, syncNew, piece1)(w, hive)
		for _, left := range []int{1, 0} {
			time.Sleep(publish.Retention - time.Hour)
			require.NoError(w, w.start().Recover(ctx))
			assert.Len(w, w.names(w.root+"/.ch2hive/kept"), left)
			assert.Len(w, w.names(w.root+"/.ch2hive/pieces"), left)
		}
		assert.Equal(w, newRows, w.watch(hive).read())
	})
}

func TestCancellingStopsARunButNotItsSwap(t *testing.T) {
	for ending, want := range map[string]string{".txt": oldRows, swap.GuardName: newRows} {
		onModel(t, day, func(w *world, hive *fakeHive) {
			w.must(oldRows)
			cancelled, cancel := context.WithCancel(ctx)
			defer cancel()
			r := w.start(func(call hdfstest.Call, do func() error) error {
				if strings.HasSuffix(call.Path+call.To, ending) {
					defer cancel()
				}
				return do()
			})
			tx, err := r.Begin(cancelled, day, r.registered())
			require.NoError(w, err)
			require.NoError(w, stage(tx.Create, newRows))
			_, err = tx.Commit(cancelled, manifestOf(newRows))
			assert.Equal(w, want == newRows, err == nil)
			require.NoError(w, tx.Close(cancelled))
			assert.Equal(w, want, w.watch(hive).read())
			w.requireTidy()
		})
	}
}

func TestASwapThatHDFSForbidsIsUndone(t *testing.T) {
	for _, act := range []func(run) error{pieces, rollBack} {
		for n, struck := 1, true; struck; n++ {
			onModel(t, day, func(w *world, hive *fakeHive) {
				then(oldDay, func(r run) error { return r.sync("m") }, piece1, piece2)(w, hive)
				r, left := w.watch(hive, newRows, oldRows), n
				err := act(w.start(func(call hdfstest.Call, do func() error) error {
					if call.Op == "Rename" && strings.Contains(call.Path+call.To, w.dir()) {
						if left--; left == 0 {
							return fs.ErrPermission
						}
					}
					return do()
				}, r.Hook))
				if struck = left <= 0; struck {
					require.ErrorIs(w, err, fs.ErrPermission)
					require.Equal(w, "m", r.read())
					w.requireTidy()
					require.NoError(w, act(w.start(r.Hook)))
				}
				require.Contains(w, []string{newRows, oldRows}, r.read())
			})
		}
	}
}

func TestMeddlingWithAnInterruptedSwapLosesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		meddle   func(*world)
		want     string
		setAside bool
	}{
		"guard deleted": {func(w *world) { _ = w.fs.Remove(ctx, w.dir()+"/"+swap.GuardName) }, newRows, false},
		"file added":    {func(w *world) { w.put(w.dir()+"/k.txt", "k") }, failed, true},
		"day replaced":  {func(w *world) { _ = w.fs.RemoveAll(ctx, w.dir()); w.put(w.dir()+"/k.txt", "k") }, "k", true},
	} {
		t.Run(name, func(t *testing.T) {
			onModel(t, day, func(w *world, hive *fakeHive) {
				w.must(oldRows)
				require.Error(w, w.start(stopAfter("00001.txt")).write(newRows))
				c.meddle(w)
				require.NoError(w, w.start().Recover(ctx))
				r := w.watch(hive, "x")
				assert.Equal(w, c.want, r.read())
				assert.Equal(w, c.setAside, len(w.names(w.root+"/.ch2hive/set-aside")) > 0)
				require.NoError(w, w.start(r.Hook).sync("x"))
				assert.Equal(w, "x", r.read())
			})
		})
	}
}

func TestCommitRefusesWhatItCannotVouchFor(t *testing.T) {
	for want, spoil := range map[string]func(*world, *publish.Tx){
		"another program has changed": func(w *world, _ *publish.Tx) { w.put(w.dir()+"/k.txt", "k") },
		"not written to its end":      func(_ *world, tx *publish.Tx) { _, _ = tx.Create(ctx, ".txt") },
		"no file is staged":           func(_ *world, tx *publish.Tx) { _ = tx.Discard(ctx) },
		"does not hold the bytes": func(w *world, _ *publish.Tx) {
			locks := w.root + "/.ch2hive/locks/day=1/"
			staged := locks + w.names(locks)[0] + "/work/new/"
			w.put(staged+w.names(staged)[0], "n")
		},
	} {
		onModel(t, day, func(w *world, hive *fakeHive) {
			w.must(oldRows)
			assert.ErrorContains(w, w.start().locked(func(tx *publish.Tx) error {
				require.NoError(w, stage(tx.Create, newRows))
				spoil(w, tx)
				_, err := tx.Commit(ctx, manifestOf(newRows))
				return err
			}), want)
			assert.Contains(w, w.watch(hive).read(), oldRows)
			w.requireTidy()
		})
	}
}

func TestCustomLocations(t *testing.T) {
	for location, refusal := range map[string]string{
		"hdfs://nn/archive/2024/1":         "",
		"hdfs://nn/warehouse/t/20241016":   "",
		"hdfs://nn/warehouse/t":            "root",
		"hdfs://nn/warehouse":              "root",
		"hdfs://nn/warehouse/t/.ch2hive/x": "root",
		"hdfs://nn/warehouse/t/day=2":      "another partition",
		"hdfs://nn/warehouse/t/day=1/in":   "another partition",
		"hdfs://nn/nested":                 "another partition",
		"hdfs://nn/shared":                 "another partition",
		"hdfs://nn/shared/in":              "another partition",
		"hdfs://other/archive/1":           "another file system",
		"s3a://bucket/1":                   "not on HDFS",
		"hdfs://nn/coded/1":                "erasure-coded",
	} {
		onModel(t, day, func(w *world, hive *fakeHive) {
			hive.locations["day=3"] = "hdfs://nn/nested/3"
			w.put("/coded/k.txt", "k")
			require.NoError(w, w.fs.(*hdfstest.Model).SetErasureCoded(ctx, "/coded"))
			hive.locations["day=2"] = "hdfs://nn/shared"
			w.at(otherDay).must("x")
			hive.locations["day=1"] = location
			err := w.start().sync(oldRows)
			if refusal != "" {
				assert.ErrorContains(w, err, refusal, location)
				assert.Equal(w, fault.Refused, fault.KindOf(err), location)
				return
			}
			w.must(newRows)
			assert.Equal(w, newRows, w.watch(hive).read())
			assert.Empty(w, w.names(w.dir()))
		})
	}
}

func TestRegisterAndReplaceManifestLeaveTheFiles(t *testing.T) {
	onModel(t, hiveddl.Spec{{Key: "day", Value: strings.Repeat("long", 60)}}, func(w *world, hive *fakeHive) {
		w.must(oldRows)
		before := w.state()
		clear(hive.locations)
		require.NoError(w, w.start().locked(func(tx *publish.Tx) error {
			require.NoError(w, tx.Register(ctx))
			return tx.ReplaceManifest(ctx, publish.Manifest{Rows: 2, Job: "renamed"})
		}))
		after := w.state()
		assert.Equal(w, before.Files, after.Files)
		assert.True(w, after.Registered && after.Intact && after.Manifest.Job == "renamed")
		file, err := w.start().Checksum(ctx, after.Dir, after.Files[0].Name)
		require.NoError(w, err)
		assert.Equal(w, after.Manifest.Files[0], file)

		require.NoError(w, w.start().Confirm(ctx, after))
		w.must(oldRows)
		assert.True(w, fault.Passing(w.start().Confirm(ctx, after)))
	})
}

func TestATransactionalPartitionsManifest(t *testing.T) {
	onModel(t, day, func(w *world, _ *fakeHive) {
		r, merged := w.start(), map[string]publish.Merge{"users": {Period: "2024-10-16", Rows: 3, Fingerprint: "f"}}
		held, err := r.Lock(ctx, day)
		require.NoError(w, err)
		_, err = r.Lock(ctx, day)
		assert.Equal(w, fault.Locked, fault.KindOf(err))
		require.NoError(w, held.Store(ctx, publish.Manifest{Merged: merged}))
		require.NoError(w, held.Close(ctx))
		m, err := r.StoredManifest(ctx, day)
		require.NoError(w, err)
		assert.Equal(w, merged, m.Merged)
		assert.Equal(w, []string{".ch2hive"}, w.names(w.root))
	})
}

func stored(t require.TestingT, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

// The files in testdata stand for those on users' clusters. Never change them.
func TestFormat1StaysReadable(t *testing.T) {
	onModel(t, day, func(w *world, hive *fakeHive) {
		work := w.root + "/.ch2hive/locks/day=1/20270102T030405Z-abcdefghij,etl,worker2,42,,/work"
		w.put(w.dir()+"/statistics.gz", "o1\n")
		w.put(work+"/new/part-20270102T030405Z-abcdefghij-00001.txt", "n1\n")
		w.put(work+"/new/.ch2hive.json", stored(w, "manifest-1.json"))
		w.put(work+"/journal.json", stored(w, "journal-1.json"))
		require.NoError(w, w.start().Recover(ctx))
		assert.Equal(w, "n1", w.watch(hive).read())
		s := w.state()
		require.True(w, s.Intact)
		stamp := publish.Stamp{Run: "20270102T030405Z-abcdefghij", User: "etl", Host: "worker2", Version: "0.1.0", Time: time.Date(2027, 1, 2, 3, 4, 9, 0, time.UTC)}
		assert.Equal(w, &publish.Manifest{
			Files: []publish.File{{Name: s.Files[0].Name, Size: 3, CRC32C: "97abb2a9"}}, Rows: 1, Fingerprint: "9f2c",
			Mapping: publish.Mapping{Hash: "77aa", Columns: []string{"v"}, Query: "SELECT v FROM src.t"},
			Job:     "t", Source: "src.t", Partial: true, Merged: map[string]publish.Merge{"t": {Period: "1", Rows: 1, Fingerprint: "9f2c"}},
			Table: "db.t", Partition: "day=1", Written: stamp, RolledBack: &stamp,
		}, s.Manifest)
		require.NoError(w, w.start().rollback(true))
		assert.Regexp(w, `^part-.*\.gz$`, w.state().Files[0].Name)
	})
}

func TestNewerFormatsAreRefused(t *testing.T) {
	for _, name := range []string{"/day=1/.ch2hive.json", "/.ch2hive/locks/day=1/run/work/journal.json"} {
		onModel(t, day, func(w *world, _ *fakeHive) {
			w.put(w.root+name, `{"version": 2, "content": 5, "target": []}`)
			for range 2 {
				err := w.start().sync("a")
				assert.Equal(w, fault.Refused, fault.KindOf(err))
				assert.ErrorContains(w, err, "format 2")
			}
		})
	}
}

func TestADamagedManifestNeverPasses(t *testing.T) {
	onModel(t, day, func(w *world, _ *fakeHive) {
		w.must(oldRows)
		r, name, want := w.start(), w.dir()+"/.ch2hive.json", w.state().Manifest
		good, err := retry.ReadFile(ctx, w.fs, name)
		require.NoError(w, err)
		for i := range good {
			for _, damaged := range []string{string(good[:i]), string(good[:i]) + string([]byte{good[i] ^ 1}) + string(good[i+1:])} {
				w.put(name, damaged)
				s, err := r.Inspect(ctx, day, nil)
				require.NoError(w, err)
				if !s.Damaged || s.Intact {
					require.Equal(w, want, s.Manifest, damaged)
				}
			}
		}
	})
}
