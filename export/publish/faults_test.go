package publish_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/export/fault"
	"ch2hive/hdfsio/hdfstest"
	"ch2hive/hiveddl"
)

const (
	oldRows = "o1 o2"
	newRows = "n1 n2"
)

type scenario struct {
	name  string
	spec  hiveddl.Spec
	setUp func(*world, *fakeHive)
	act   func(run) error
	// want is the version afterwards, and kept is the one that a rollback or its undo then brings.
	want, kept string
}

func nothing(*world, *fakeHive) {}

func oldDay(w *world, hive *fakeHive) {
	w.must(oldRows)
	hive.trusted[w.spec.Path()] = true
}

func foreignDay(w *world, hive *fakeHive) {
	w.put(w.dir()+"/000000_0", "o1\n")
	w.put(w.dir()+"/sub/statistics.txt", "o2\n")
	w.put(w.dir()+"/_SUCCESS", "")
	hive.locations[w.spec.Path()] = "hdfs://nn" + w.dir()
}

func then(first func(*world, *fakeHive), acts ...func(run) error) func(*world, *fakeHive) {
	return func(w *world, hive *fakeHive) {
		first(w, hive)
		for _, act := range acts {
			require.NoError(w, act(w.start()))
		}
	}
}

func syncNew(r run) error  { return r.sync(newRows) }
func rollBack(r run) error { return r.rollback(false) }
func undo(r run) error     { return r.rollback(true) }
func pieces(r run) error   { return r.publishPieces(newRows) }
func piece1(r run) error   { return r.savePiece(1, 2, "n1") }
func piece2(r run) error   { return r.savePiece(2, 2, "n2") }

var scenarios = []scenario{
	{"first write", day, nothing, syncNew, newRows, ""},
	{"first write with two keys", eastDay, nothing, syncNew, newRows, ""},
	{"rewrite", day, oldDay, syncNew, newRows, oldRows},
	{"second rewrite", day, then(oldDay, func(r run) error { return r.sync("m") }), syncNew, newRows, "m"},
	{"rewrite with the same rows", day, then(oldDay, syncNew), syncNew, newRows, oldRows},
	{"rewrite of another tool's files", day, foreignDay, syncNew, newRows, oldRows},
	{"rewrite of an unpartitioned table", nil, oldDay, syncNew, newRows, oldRows},
	{"rewrite with no rows", day, oldDay, func(r run) error { return r.sync("") }, "", oldRows},
	{"rollback", day, then(oldDay, syncNew), rollBack, oldRows, newRows},
	{"rollback to another tool's files", day, then(foreignDay, syncNew), rollBack, oldRows, newRows},
	{"undo", day, then(oldDay, syncNew, rollBack), undo, newRows, oldRows},
	{"pieces into a new day", eastDay, then(nothing, piece1, piece2), pieces, newRows, ""},
	{"pieces over an old day", day, then(oldDay, piece1, piece2), pieces, newRows, oldRows},
}

// cure checks that one more run gives the wanted version, with nothing left over and the right version kept.
func (s scenario) cure(w *world, r *reader) {
	w.Helper()
	require.NoError(w, s.act(w.start(r.Hook)))
	require.Equal(w, s.want, r.read())
	state := w.state()
	require.True(w, state.Intact && state.Registered)
	if claims := w.names(w.root + "/.ch2hive/locks"); len(claims) > 0 {
		// An attempt to lock, made on another host, cannot be known for dead until it is 30 s old.
		require.True(w, strings.HasPrefix(claims[0], ".claim-"), claims)
		time.Sleep(time.Minute)
		require.NoError(w, w.start().Recover(ctx))
	}
	w.requireTidy()
	require.Empty(w, w.names(w.root+"/.ch2hive/pieces/"+strings.ReplaceAll(w.spec.Path(), "/", "^")))
	err := w.start().rollback(state.RolledBack())
	if s.kept == "" {
		require.Equal(w, fault.Refused, fault.KindOf(err))
	} else {
		require.NoError(w, err)
		require.Equal(w, s.kept, r.read())
	}
}

// everyCall gives try a fault at the first changing call, then at the second, until one is never reached.
func everyCall(t *testing.T, kind hdfstest.Kind, try func(*hdfstest.Fault)) {
	t.Helper()
	for n := 1; ; n++ {
		f := hdfstest.NewFault(kind, n)
		try(f)
		call, struck := f.Call()
		require.False(t, t.Failed(), "%s call %d: %+v", kind, n, call)
		if !struck {
			return
		}
	}
}

func TestAFaultAtAnyCallIsCuredByOneRerun(t *testing.T) {
	for _, s := range scenarios {
		for _, kind := range []hdfstest.Kind{hdfstest.StopBefore, hdfstest.StopAfter, hdfstest.LoseRequest, hdfstest.LoseReply} {
			t.Run(fmt.Sprint(s.name, "/", kind), func(t *testing.T) {
				everyCall(t, kind, func(f *hdfstest.Fault) {
					onModel(t, s.spec, func(w *world, hive *fakeHive) {
						s.setUp(w, hive)
						r := w.watch(hive, s.want)
						err := s.act(w.start(f.Hook, r.Hook))
						if err == nil {
							assert.Equal(w, s.want, r.read())
						} else if call, _ := f.Call(); kind == hdfstest.LoseReply || kind == hdfstest.LoseRequest {
							// The caller repeats a data file, and the Hive client a statement. All else is retried here.
							assert.True(w, fault.Passing(err) && (call.Path == "" || strings.HasSuffix(call.Path, ".txt")), err)
						}
						s.cure(w, r)
					})
				})
			})
		}
	}
}

func TestAFaultAtAnyCallOfARecoveryIsCured(t *testing.T) {
	for _, s := range []scenario{scenarios[1], scenarios[3], scenarios[8], scenarios[12]} {
		for _, kind := range []hdfstest.Kind{hdfstest.StopBefore, hdfstest.LoseReply} {
			t.Run(fmt.Sprint(s.name, "/", kind), func(t *testing.T) {
				for n, struck := 1, true; struck; n++ {
					everyCall(t, kind, func(second *hdfstest.Fault) {
						onModel(t, s.spec, func(w *world, hive *fakeHive) {
							s.setUp(w, hive)
							w.process = killed()
							r, first := w.watch(hive, s.want), hdfstest.NewFault(hdfstest.StopAfter, n)
							_ = s.act(w.start(first.Hook, r.Hook))
							_, struck = first.Call()
							time.Sleep(time.Minute)
							if w.start(second.Hook, r.Hook).Recover(ctx) == nil {
								assert.NotEqual(w, failed, r.read())
							}
							w.process = elsewhere
							s.cure(w, r)
						})
					})
				}
			})
		}
	}
}

func TestAPieceSurvivesAFaultAtAnyCall(t *testing.T) {
	s := scenario{spec: day, act: pieces, want: newRows}
	for _, kind := range []hdfstest.Kind{hdfstest.StopBefore, hdfstest.StopAfter, hdfstest.LoseReply} {
		everyCall(t, kind, func(f *hdfstest.Fault) {
			onModel(t, day, func(w *world, hive *fakeHive) {
				then(nothing, piece1, func(r run) error { return r.savePiece(2, 2, "stale") })(w, hive)
				_ = piece2(w.start(f.Hook))
				require.NoError(w, piece2(w.start()))
				s.cure(w, w.watch(hive, newRows))
			})
		})
	}
}

func TestAPausedHolderChangesNothingAfterATakeover(t *testing.T) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			for n, struck := 1, true; struck; n++ {
				onModel(t, s.spec, func(w *world, hive *fakeHive) {
					s.setUp(w, hive)
					r, pause, ended := w.watch(hive, s.want, "x"), hdfstest.NewFault(hdfstest.Pause, n), make(chan error, 1)
					go func() { ended <- s.act(w.start(pause.Hook, r.Hook)) }()
					synctest.Wait()
					_, struck = pause.Call()
					locks := w.names(w.root + "/.ch2hive/locks/" + strings.ReplaceAll(w.spec.Path(), "/", "^"))
					require.NoError(w, w.start(r.Hook).sync("x"))
					before := w.state()
					pause.Resume()
					if err := <-ended; len(locks) > 0 && len(w.spec) > 0 {
						assert.True(w, err == nil || fault.KindOf(err) == fault.Locked, "call %d: %v", n, err)
						assert.Equal(w, before, w.state(), "call %d", n)
					}
					require.True(w, w.state().Intact)
					w.requireTidy()
				})
			}
		})
	}
}

// jitter delays each call by the fake clock, now and then for longer than a lock lasts, and stalls heartbeats with it.
func jitter(seed, stream uint64) hdfstest.Hook {
	random, turn := rand.New(rand.NewPCG(seed, stream)), make(chan struct{}, 1)
	return func(call hdfstest.Call, do func() error) error {
		turn <- struct{}{}
		defer func() { <-turn }()
		switch {
		case call.Op == "SetModTime":
		case call.Changes && random.IntN(25) == 0:
			time.Sleep(30*time.Second + time.Duration(random.Int64N(int64(3*time.Second))))
		default:
			time.Sleep(time.Duration(random.Int64N(int64(10 * time.Millisecond))))
		}
		return do()
	}
}

func TestInterleavedWritersLeaveOneWholeVersion(t *testing.T) {
	outcomes := map[fault.Kind]int{}
	for seed := range uint64(200) {
		onModel(t, eastDay, func(w *world, hive *fakeHive) {
			if seed%2 == 0 {
				oldDay(w, hive)
			}
			versions := []string{"a1 a2", "b1 b2 b3", "c1"}
			r, errs := w.watch(hive, versions...), make([]error, 3)
			var writers sync.WaitGroup
			for i, version := range versions {
				writer := w
				if i == 2 {
					writer = w.at(hiveddl.Spec{eastDay[0], otherDay[0]})
				}
				process := writer.start(jitter(seed, uint64(i)), r.Hook)
				writers.Go(func() { errs[i] = process.sync(version) })
			}
			writers.Wait()
			for _, err := range errs {
				if err != nil {
					require.Equal(w, fault.Locked, fault.KindOf(err), "seed %d: %v", seed, err)
					outcomes[fault.Locked]++
				}
			}
			if errs[0] == nil || errs[1] == nil {
				require.Contains(w, versions[:2], r.read(), "seed %d", seed)
			}
			require.NotEqual(w, failed, r.read(), "seed %d", seed)
			time.Sleep(time.Minute) // a stall can outlast Close's patience
			require.NoError(w, w.start(r.Hook).Recover(ctx))
			w.requireTidy()
		})
	}
	require.Positive(t, outcomes[fault.Locked])
}
