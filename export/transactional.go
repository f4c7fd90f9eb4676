package export

import (
	"cmp"
	"context"
	"slices"

	"ch2hive/export/load"
	"ch2hive/export/merge"
	"ch2hive/export/publish"
	"ch2hive/export/state"
	"ch2hive/export/verify"
)

// loadInTransaction is publishDay for a transactional table.
func (r *run) loadInTransaction(ctx context.Context, d *day, result *Result) (err error) {
	lock, err := r.table.Lock(ctx, d.Spec)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, lock.Close(ctx)) }()
	if err := r.lookAgain(ctx, d, r.inspectAnew); err != nil {
		return err
	}
	*result = r.result(d)
	if action, err := r.admit(ctx, d); err != nil || action != state.Write {
		return err
	}
	return r.withStaging(ctx, d, lock, func(l *load.Load, staging *load.Staging) error {
		rows, err := r.rowsToWrite(ctx, d, l, staging)
		if err != nil {
			return err
		}
		// The rows read may be fewer than were counted, and a TTL may have begun meanwhile.
		*result = r.result(d)
		if action, err := r.decide(d); err != nil || action != state.Write {
			return err
		}
		if err := r.addMissingColumns(ctx, d); err != nil {
			return err
		}
		commit := l.Overwrite
		if r.job.Merge != nil {
			commit = merge.Merge{Load: l, Staged: staging.Name}.Commit
		}
		held, err := commit(ctx, rows)
		if err != nil {
			return err
		}
		return r.record(ctx, d, lock, held, result)
	})
}

// record stores the manifest of what Hive has committed.
func (r *run) record(ctx context.Context, d *day, lock *publish.Lock, held verify.Digest, result *Result) error {
	now, err := r.table.Inspect(ctx, d.Spec, d.Partition)
	if err != nil {
		return err
	}
	manifest := r.newManifest(d, held.Rows)
	manifest.Committed = &publish.Committed{Entries: entryNames(now), Digest: held.String()}
	if err := lock.Store(ctx, manifest); err != nil {
		return err
	}
	result.published(d, manifest)
	return nil
}

// inspectAnew sees a partition that the lock's previous holder has registered.
func (r *run) inspectAnew(ctx context.Context, d *day) (err error) {
	if len(d.Spec) > 0 && d.Partition == nil {
		if d.Partition, err = r.catalog.Partition(ctx, d.Table.Name, d.Spec); err != nil {
			return err
		}
	}
	return r.inspect(ctx, d)
}

// inspect learns what the partition holds. Hive adds a directory to a transactional one for every change, and also for
// a compaction or an aborted write. So where the entries are not the manifest's, the rows' digest decides.
func (r *run) inspect(ctx context.Context, d *day) (err error) {
	if d.held, err = r.table.Inspect(ctx, d.Spec, d.Partition); err != nil || !d.Layout.Transactional || !d.held.Registered {
		return err
	}
	m, err := r.table.StoredManifest(ctx, d.Spec)
	if err != nil || m == nil || m.Committed == nil {
		return err
	}
	d.held.Manifest, d.held.Intact = m, slices.Equal(m.Committed.Entries, entryNames(d.held))
	if d.held.Intact || d.held.Empty() || r.job.Merge != nil {
		return nil
	}
	digest, err := r.hiveRows(d).Digest(ctx)
	d.held.Intact = err == nil && digest.String() == m.Committed.Digest
	return err
}

func entryNames(held publish.State) []string {
	names := slices.Clone(held.Subdirs)
	for _, file := range held.Files {
		names = append(names, file.Name)
	}
	return names
}
