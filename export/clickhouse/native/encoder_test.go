package native

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ch2hive/export/batch"
	"ch2hive/export/clickhouse/chtype"
)

func TestEncoderFindsTheInstantOfAWallClock(t *testing.T) {
	for _, name := range []string{"UTC", "Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		const start, end, step = 1_293_840_000, 1_357_000_000, 1800 // 2011 and 2012
		shownAt := map[int64][]int64{}
		for instant := int64(start - 2*widestOffset); instant < end+2*widestOffset; instant += step {
			_, offset := time.Unix(instant, 0).In(zone).Zone()
			shownAt[instant+int64(offset)] = append(shownAt[instant+int64(offset)], instant)
		}
		clock := wallClock{zone: zone}
		for wall := int64(start); wall < end; wall += step {
			clock.repeated = 0
			instant, shown := clock.instant(wall)
			if want := shownAt[wall]; shown != (len(want) > 0) || shown && (instant != want[0] || int(clock.repeated) != len(want)-1) {
				t.Fatalf("%s at %v: got %d, want the first of %v", name, time.Unix(wall, 0).UTC(), instant, want)
			}
		}
	}
}

func TestEncoderHoldsTimesToTheirStorage(t *testing.T) {
	encode := func(typeName string, seconds int64, nanos int32) ([]byte, error) {
		parsed, err := chtype.Parse(typeName)
		require.NoError(t, err)
		encoder, err := NewEncoder([]chtype.Type{parsed}, Zones{Server: time.UTC})
		require.NoError(t, err)
		var block Encoded
		err = encoder.Encode(&block, &batch.Batch{Rows: 1, Columns: []batch.Column{{Ints: []int64{seconds}, Nanos: []int32{nanos}}}})
		return block.Columns[0], err
	}
	for _, c := range []struct {
		seconds, ticks int64
		nanos, beyond  int32
	}{{9223372036, math.MaxInt64, 854775807, 1}, {-9223372037, math.MinInt64, 145224192, -1}} {
		raw, err := encode("DateTime64(9)", c.seconds, c.nanos)
		require.NoError(t, err)
		require.Equal(t, c.ticks, int64(binary.LittleEndian.Uint64(raw)))
		_, err = encode("DateTime64(9)", c.seconds, c.nanos+c.beyond)
		require.ErrorContains(t, err, "outside the range")
	}
	for _, seconds := range []int64{-1, math.MaxUint32 + 1} {
		_, err := encode("DateTime", seconds, 0)
		require.ErrorContains(t, err, "outside the range")
	}
}
