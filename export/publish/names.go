package publish

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// bucketFile matches Hive's names, whose first number is the bucket. The third group is a copy's number.
var bucketFile = regexp.MustCompile(`^(\d+_\d+)(_copy_(\d{1,10}))?(\..*)?$`)

// copyEpoch keeps copy numbers, which count seconds, within the 31 bits that Hive parses until 2088.
var copyEpoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// renamer gives files that Hive or another tool named a name that the partition has never had.
type renamer struct {
	stage *stage
	// copies is the last copy number given to each bucket, and floor is below all of them.
	copies map[string]int64
	floor  int64
}

// newRenamer starts above the clock and above every number in dirs, so that a clock that is behind repeats none.
func (tx *Tx) newRenamer(ctx context.Context, dirs ...string) (*renamer, error) {
	r := &renamer{stage: &tx.stage, copies: map[string]int64{}, floor: max(0, int64(time.Since(copyEpoch).Seconds()))}
	for _, dir := range dirs {
		entries, err := tx.list(ctx, dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if match := bucketFile.FindStringSubmatch(entry.Name); match != nil {
				number, _ := strconv.ParseInt(match[3], 10, 32) // none counts as 0
				r.floor = max(r.floor, number)
			}
		}
	}
	return r, nil
}

// rename keeps what readers go by: the bucket, and the suffix that chooses the codec.
func (r *renamer) rename(name string) string {
	if match := bucketFile.FindStringSubmatch(name); match != nil {
		r.copies[match[1]]++
		return fmt.Sprintf("%s_copy_%d%s", match[1], r.floor+r.copies[match[1]], match[4])
	}
	const maxExtension = 32
	_, extension, _ := strings.Cut(name, ".")
	if len(extension) > maxExtension {
		extension = path.Ext(name)
	}
	return r.stage.nextName(extension)
}
