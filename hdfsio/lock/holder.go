package lock

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	idTime          = "20060102T150405Z"
	abandonedSuffix = ",abandoned"
	maxLabel        = 64
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._@-]`)

// Holder is one holding of a lock. All of it is spelled in its directory's name,
// so one rename both fences the old holder and names the new one, and no DataNode is involved.
type Holder struct {
	// ID is never reused. It starts with the time, and is safe in any path.
	ID string
	Process
	abandoned bool
}

func newHolder(p Process) Holder {
	return Holder{ID: time.Now().UTC().Format(idTime) + "-" + strings.ToLower(rand.Text()[:10]), Process: p}
}

func (h Holder) name() string {
	return strings.Join([]string{h.ID, label(h.User), label(h.Host), strconv.Itoa(h.PID), h.Space, h.Started}, ",")
}

func label(s string) string {
	s = unsafeInName.ReplaceAllString(s, "_")
	return s[:min(len(s), maxLabel)]
}

// parseHolder reads a directory's name. One that it does not understand is judged by its heartbeat alone.
func parseHolder(name string) Holder {
	name, abandoned := strings.CutSuffix(name, abandonedSuffix)
	fields := strings.Split(name, ",")
	h := Holder{ID: name, abandoned: abandoned}
	if len(fields) == 6 && len(fields[0]) > len(idTime) {
		if pid, err := strconv.Atoi(fields[3]); err == nil && pid > 0 {
			h.ID = fields[0]
			h.Process = Process{User: fields[1], Host: fields[2], PID: pid, Space: fields[4], Started: fields[5]}
		}
	}
	return h
}

// gone is true when there is no need to wait for a heartbeat.
func (h Holder) gone() bool { return h.abandoned || h.dead() }

// String names the holder for a person who has to find it.
func (h Holder) String() string {
	return fmt.Sprintf("run %s (%s on %s, pid %d)", h.ID, h.User, h.Host, h.PID)
}

// HeldError means that a live process holds the lock.
type HeldError struct{ Holder Holder }

func (e *HeldError) Error() string { return "held by " + e.Holder.String() }
