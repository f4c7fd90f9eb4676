package formattest

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"ch2hive/export/batch"
	"ch2hive/export/format"
)

// Write returns a file of the rows, which that many Writers fill at once from batches of random sizes.
func Write(t testing.TB, r *rand.Rand, f format.Format, fields []batch.Field, rows []Row, writers int) []byte {
	t.Helper()
	var out bytes.Buffer
	file, err := f.Create(&out)
	require.NoError(t, err)
	shares := make([][]*batch.Batch, writers)
	for i := 0; len(rows) > 0; i++ {
		n := min(len(rows), pick(r, 0, 1, 7, 100, 1+r.IntN(6000)))
		shares[i%writers], rows = append(shares[i%writers], Batch(r, fields, rows[:n])), rows[n:]
	}
	var group errgroup.Group
	for _, share := range shares {
		group.Go(func() error {
			w := file.NewWriter(1)
			for _, b := range share {
				if err := w.Write(b); err != nil {
					return err
				}
			}
			return w.Close()
		})
	}
	require.NoError(t, group.Wait())
	require.NoError(t, file.Close())
	return out.Bytes()
}

// WriteGroups returns a file in which each group of rows has a Writer, and so statistics, of its own.
func WriteGroups(t testing.TB, f format.Format, fields []batch.Field, groups [][]Row) []byte {
	t.Helper()
	var out bytes.Buffer
	file, err := f.Create(&out)
	require.NoError(t, err)
	for _, rows := range groups {
		w := file.NewWriter(1)
		require.NoError(t, w.Write(Batch(Rand(0), fields, rows)))
		require.NoError(t, w.Close())
	}
	require.NoError(t, file.Close())
	return out.Bytes()
}

// DropRefused sets to NULL each cell that the format refuses, and returns what it refused.
// The format itself is asked, so whatever it does accept must come back exactly.
func DropRefused(t testing.TB, r *rand.Rand, f format.Format, fields []batch.Field, rows []Row) (refused []any) {
	t.Helper()
	file, err := f.Create(io.Discard)
	require.NoError(t, err)
	w := file.NewWriter(1)
	for part := range slices.Chunk(rows, 16) {
		for len(part) > 0 {
			err := w.Write(Batch(r, fields, part))
			if err == nil {
				break
			}
			e, ok := errors.AsType[*batch.ValueError](err)
			require.True(t, ok, "%v", err)
			require.NotNil(t, part[e.Row][e.Column], "a NULL in column %d was refused: %v", e.Column, err)
			refused, part[e.Row][e.Column] = append(refused, part[e.Row][e.Column]), nil
			w = file.NewWriter(1)
		}
	}
	return refused
}
