// Package state decides what a day is and what may be done to it. It talks to no server.
package state

// State sums up one day on both sides. docs/days.md explains each.
type State string

// The states of a day.
const (
	OK         State = "ok"
	Missing    State = "missing"
	Changed    State = "changed"
	Foreign    State = "foreign"
	RolledBack State = "rolled-back"
	Remapped   State = "remapped"
	Archived   State = "archived"
	Partial    State = "partial"
	Empty      State = "empty"
	Lost       State = "lost"
)

// Uncounted stands for the rows of files that cannot be counted.
const Uncounted = -1

// Day is what is known of one day.
type Day struct {
	// SourceRows is what ClickHouse holds now.
	SourceRows int64
	// Expiring says that a TTL, of rows or of a column, may have touched the day.
	Expiring bool
	// UnsureTTL says that there is a TTL which does not follow from the date column, so Expiring may be wrongly false.
	UnsureTTL bool
	// PastSnapshot says that the source shows the present, and the day is long over.
	PastSnapshot bool

	// HeldRows is what the partition's files hold, registered or not. It may be Uncounted.
	HeldRows   int64
	Registered bool
	RolledBack bool
	// Ours says that the files are those of a manifest. The fields after it compare with that manifest.
	Ours        bool
	SameRows    bool
	SameMapping bool
	Partial     bool
	// OtherJob, unless empty, names another job that filled the partition with rows of its own.
	OtherJob string
}

// holdsNothing is false for a day that we registered as empty, for as long as it is so.
func (d Day) holdsNothing() bool {
	return d.HeldRows == 0 && !d.RolledBack && (!d.Ours || d.SourceRows > 0)
}

// forgetting says that Hive's copy may be better than ClickHouse's.
func (d Day) forgetting() bool { return d.Expiring || d.PastSnapshot }

// State is the one place that names a day's state, for every command.
func (d Day) State() State {
	switch nothing := d.holdsNothing(); {
	case nothing && (d.PastSnapshot || d.Expiring && d.SourceRows == 0):
		return Lost
	case nothing && d.SourceRows == 0:
		return Empty
	case nothing || !d.Registered:
		return Missing
	case d.Ours && d.Partial:
		return Partial
	case d.current() && !d.RolledBack && !d.PastSnapshot:
		return OK
	case d.forgetting():
		return Archived
	case d.RolledBack:
		return RolledBack
	case !d.Ours:
		return Foreign
	case !d.SameMapping:
		return Remapped
	}
	return Changed
}

func (d Day) current() bool { return d.Ours && d.SameRows && d.SameMapping }

// Differs reports whether the day needs someone's attention.
func (d Day) Differs() bool {
	switch d.State() {
	case OK, Archived:
		return false
	case Foreign, RolledBack, Remapped:
		return d.HeldRows != d.SourceRows
	default:
		return true
	}
}
