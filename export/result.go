package export

import (
	"cmp"
	"time"

	"ch2hive/export/fault"
	"ch2hive/export/job"
	"ch2hive/export/state"
	"ch2hive/export/verify"
)

// Status is what a run did with a partition. For one that it left alone, it is the partition's state.State.
type Status string

// The statuses, besides the states.
const (
	Written    Status = "written"
	Registered Status = "registered"
	Staged     Status = "staged"
	Waiting    Status = "waiting"
	Planned    Status = "planned"
	Restored   Status = "restored"
	Unmapped   Status = "unmapped"
	Refused    Status = "refused"
	Locked     Status = "locked"
	Failed     Status = "failed"
)

// Result is the outcome for one partition, or for a job that stopped before it came to any.
type Result struct {
	Job string
	// Partition is as in its path, such as day=2024-10-16. It is empty for a table that has none.
	Partition string
	Period    job.Period
	Status    Status
	// State is the one in which the run found the partition.
	State state.State
	// Rows, Bytes and Files are what Hive holds now. Rows may be state.Uncounted.
	Rows, Bytes int64
	Files       int
	SourceRows  int64
	// Expires is when a TTL first touches the period, or zero.
	Expires time.Time
	Elapsed time.Duration
	// Notes say what else a person should know.
	Notes []string
	// Comparison is nil unless Hive's rows were compared with ClickHouse's.
	Comparison *verify.Report
	// Steps is what a dry run would do.
	Steps []Step
	// Differs says that the two sides differ in a way that needs attention, though the run itself went well.
	Differs bool
	Err     error
}

// Step is one part of a plan, such as "query" or "location".
type Step struct {
	Name  string
	Lines []string
}

// Failure is the result of a job that could not start, or could not go on.
func Failure(job string, err error) Result { return Result{Job: job}.failed(err) }

func (r Result) failed(err error) Result {
	r.Err = classify(err)
	r.Status = cmp.Or(map[fault.Kind]Status{fault.Refused: Refused, fault.Locked: Locked, fault.Differs: Differs}[fault.KindOf(r.Err)], Failed)
	return r
}

// Kind is the exit code that the result calls for.
func (r Result) Kind() fault.Kind {
	switch {
	case r.Err != nil:
		return fault.KindOf(r.Err)
	case r.Differs:
		return fault.Differs
	}
	return 0
}

// Wrote reports whether the run published rows.
func (r Result) Wrote() bool {
	return r.Status == Written || r.Status == Status(state.Partial) && r.Err != nil
}

// Subject names the job and the partition, for a line of output.
func (r Result) Subject() string {
	if r.Period.IsZero() {
		return r.Job
	}
	return r.Job + " " + cmp.Or(r.Partition, r.Period.String())
}
