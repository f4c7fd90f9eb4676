package restore

import (
	"cmp"
	"context"
	"fmt"
)

// attempt reads the files itself if it can, and else, or on meeting what only Hive can read, has Hive rewrite them.
func (r *run) attempt(ctx context.Context) error {
	source, err := r.open(ctx)
	if err != nil {
		return err
	}
	if source.whyHive == nil {
		if source.whyHive = r.bring(ctx, source, r.readFiles); !needsHive(source.whyHive) {
			return source.whyHive
		}
	}
	r.Log.Info("reading through Hive", "partition", r.Spec.Path(), "why", source.whyHive.Error())
	return r.bring(ctx, source, r.readThroughHive)
}

// bring takes one staging table from its creation to its end.
func (r *run) bring(ctx context.Context, from source, read reader) error {
	r.stagings++
	staging, err := r.destination.Stage(ctx, fmt.Sprintf("%s%s_%d", r.stagingPrefix(), r.lock.ID(), r.stagings))
	defer func() { r.warn("could not drop the staging table, which the next restore will", staging.Drop(ctx)) }()
	if err != nil {
		return err
	}
	err = r.load(ctx, staging, from, read)
	if err := r.confirm(ctx, from); err != nil {
		return err
	}
	if err == nil {
		err = r.checkStaged(ctx, staging, from)
	}
	if err == nil {
		err = staging.Swap(ctx, r.Scope, func() error { return r.lock.Check(ctx) })
	}
	if err != nil && ctx.Err() == nil {
		// A run that took over has dropped the staging table.
		return cmp.Or(r.lock.Check(ctx), err)
	}
	return err
}
