package publish

import "context"

// ID names this holding of the lock. It is never used again, and holds only letters, digits and a hyphen.
func (h *hold) ID() string { return h.lock.Holder.ID }

// Holders returns the ID of every lock that is held on the table, so that what dead runs left on other servers can be told.
func (t *Table) Holders(ctx context.Context) (ids []string, err error) {
	held, err := t.locks.Survey(ctx)
	for _, seen := range held {
		ids = append(ids, seen.Holder.ID)
	}
	return ids, err
}
