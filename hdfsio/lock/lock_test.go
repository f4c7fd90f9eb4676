package lock

import (
	"errors"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"ch2hive/hdfsio/hdfstest"
)

func TestOnlyAProcessKnownToHaveEndedIsDead(t *testing.T) {
	child := exec.Command("sleep", "600")
	require.NoError(t, child.Start())
	p := Self()
	p.PID = child.Process.Pid
	_, p.Started, _ = procStat(p.PID)
	assert.False(t, p.dead())

	earlier := p
	earlier.Started = "0"
	assert.True(t, earlier.dead(), "its id belongs to another process now")

	require.NoError(t, child.Process.Kill())
	assert.Eventually(t, p.dead, time.Minute, time.Millisecond, "a zombie")
	require.Error(t, child.Wait())
	assert.True(t, p.dead())

	p.Space = "another container"
	assert.False(t, p.dead(), "the same host name proves nothing")
}

func TestTakeoverWaitsOnlyAsLongAsItMust(t *testing.T) {
	reused := Self()
	reused.Started = "0"
	for name, c := range map[string]struct {
		holder Process
		end    func(*testing.T, *Lock)
		wait   time.Duration
	}{
		"silent":    {Process{Host: "far,away:1", PID: 7}, func(_ *testing.T, l *Lock) { l.stopBeat() }, expiry},
		"dead here": {reused, func(_ *testing.T, l *Lock) { l.stopBeat() }, 0},
		"abandoned": {Self(), func(t *testing.T, l *Lock) { require.NoError(t, l.Abandon(t.Context())) }, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, model := t.Context(), hdfstest.NewModel()
			first, err := Set{model, "/locks", c.holder}.Acquire(ctx, "a")
			require.NoError(t, err)
			c.end(t, first)
			start := time.Now()
			second, err := Set{model, "/locks", Self()}.Acquire(ctx, "a")
			require.NoError(t, err)
			assert.Equal(t, c.wait, time.Since(start), name)
			assert.Equal(t, first.Holder.ID, second.Previous.ID)

			assert.ErrorIs(t, first.Check(ctx), ErrLost)
			require.NoError(t, first.Release(ctx))
			_, err = Set{model, "/locks", Self()}.Acquire(ctx, "a")
			held, isHeld := errors.AsType[*HeldError](err)
			require.True(t, isHeld)
			assert.Equal(t, second.Holder.ID, held.Holder.ID)
			require.NoError(t, second.Release(ctx))
		})
	}
}
