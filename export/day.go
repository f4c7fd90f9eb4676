package export

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"ch2hive/export/clickhouse"
	"ch2hive/export/job"
	"ch2hive/export/plan"
	"ch2hive/export/publish"
	"ch2hive/export/state"
)

// day is what a run has learned about one partition, whether its period is an hour, a day or a month.
type day struct {
	// Day is nil if err is set before it could be planned.
	*plan.Day
	period job.Period
	// permits are the request's. The job adds its own.
	permits state.Permits
	// implied means that nobody asked for the day, but the order of a merge calls for it.
	implied bool
	err     error

	// source has a fingerprint only where that could match the manifest's.
	source clickhouse.Summary
	expiry clickhouse.Expiry

	held publish.State
	// heldRows may be state.Uncounted, for the reason in uncounted.
	heldRows  int64
	uncounted error
}

// manifest returns the manifest if it describes the files that are there, and we wrote them.
func (d *day) manifest() *publish.Manifest {
	if !d.held.Intact || d.held.Unfinished || d.held.Manifest.Foreign {
		return nil
	}
	return d.held.Manifest
}

func (d *day) expiring() bool { return !d.expiry.At.IsZero() && !time.Now().Before(d.expiry.At) }

func fingerprint(s clickhouse.Summary) string { return fmt.Sprintf("%016x", s.Fingerprint) }

// verdict is a state.Day or a merge.Day.
type verdict interface {
	State() state.State
	Differs() bool
	Decide(state.Permits) (state.Action, error)
}

// facts looks at the clock each time, since a TTL may reach a day while it is being read.
func (r *run) facts(d *day) verdict {
	if r.job.Merge != nil {
		return r.mergeFacts(d)
	}
	facts := state.Day{
		SourceRows: d.source.Rows, Expiring: d.expiring(), UnsureTTL: d.expiry.Doubt != "", PastSnapshot: r.pastSnapshot(d.period),
		HeldRows: d.heldRows, Registered: d.held.Registered && !d.held.Unfinished, RolledBack: d.held.RolledBack(),
	}
	if m := d.manifest(); m != nil {
		facts.Ours, facts.Partial = true, m.Partial
		facts.SameRows = m.Rows == d.source.Rows && m.Fingerprint == fingerprint(d.source)
		facts.SameMapping = m.Mapping.Hash == r.plan.MappingHash()
		// A job with no name goes by its target, and may be any job run by hand. Merged rows are never a plain job's own.
		if len(m.Merged) > 0 || r.job.Name != "" && m.Job != r.job.Name && !strings.EqualFold(m.Job, r.job.Target) {
			facts.OtherJob = m.Job
		}
	}
	return facts
}

func (r *run) decide(d *day) (state.Action, error) {
	permits := d.permits
	permits.AllowShrink, permits.AllowEmpty = r.job.AllowShrink, r.job.AllowEmpty
	action, err := r.facts(d).Decide(permits)
	if err != nil && d.uncounted != nil {
		err = fmt.Errorf("%s; %w", d.uncounted.Error(), err)
	}
	return action, err
}

// result describes the day as it stands.
func (r *run) result(d *day) Result {
	result := Result{Job: r.job.Label(), Period: d.period}
	if d.Day != nil {
		result.Partition = d.Spec.Path()
	}
	if d.err != nil {
		result.Rows, result.SourceRows = state.Uncounted, d.source.Rows
		return result.failed(d.err)
	}
	result.State = r.facts(d).State()
	result.Status, result.SourceRows, result.Expires = Status(result.State), d.source.Rows, d.expiry.At
	result.Rows, result.Files, result.Bytes = d.heldRows, len(d.held.Files), d.heldBytes()
	return result
}

// notes explain what the state alone does not.
func (d *day) notes() (notes []string) {
	switch {
	case d.held.Unfinished:
		return []string{"a swap is under way, or was interrupted and waits for the next run"}
	case !d.held.Registered && !d.held.Empty():
		notes = append(notes, "its files are not registered")
	}
	if d.held.Damaged {
		notes = append(notes, "its manifest is damaged")
	} else if d.held.Manifest != nil && !d.held.Intact {
		notes = append(notes, "its files have changed since ch2hive wrote them")
	}
	if d.uncounted != nil {
		notes = append(notes, d.uncounted.Error())
	}
	return notes
}

func (r *run) sourceName() string { return cmp.Or(strings.Join(r.job.Sources, ", "), "query") }
