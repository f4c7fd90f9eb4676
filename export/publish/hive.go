package publish

import (
	"context"
	"errors"
	"fmt"

	"ch2hive/hiveddl"
)

var errMoved = errors.New("its location in Hive has changed during the run; run again")

// describe asks Hive how it stores the partition now, and checks that it is in dir. It gives nil if Hive lacks it.
func (t *Table) describe(ctx context.Context, spec hiveddl.Spec, dir string) (*hiveddl.Storage, error) {
	partition, err := t.lookUp(ctx, spec)
	if err != nil || partition == nil {
		return nil, err
	}
	if now, err := t.dirOf(spec, partition); err != nil || now != dir {
		return nil, fmt.Errorf("%s: %w", t.title(spec), errMoved)
	}
	return &partition.Storage, nil
}

// lookUp takes an unpartitioned table for its own only partition.
func (t *Table) lookUp(ctx context.Context, spec hiveddl.Spec) (*hiveddl.Partition, error) {
	if len(spec) > 0 {
		return t.config.Catalog.Partition(ctx, t.config.Table.Name, spec)
	}
	table, err := t.config.Catalog.Table(ctx, t.config.Table.Name)
	if err != nil {
		return nil, err
	}
	return &hiveddl.Partition{Storage: table.Storage}, nil
}

// distrustStatistics comes before any file moves, so that no kill can leave an old count marked as accurate.
func (h *hold) distrustStatistics(ctx context.Context, spec hiveddl.Spec, dir string, rows int64) (registered bool, err error) {
	storage, err := h.describe(ctx, spec, dir)
	if err != nil || storage == nil || !storage.TrustsStatistics() {
		return storage != nil, err
	}
	if err := h.Check(ctx); err != nil {
		return true, err
	}
	return true, h.config.Catalog.UpdateStatistics(ctx, h.config.Table.Name, spec, rows)
}

func (h *hold) register(ctx context.Context, spec hiveddl.Spec, dir string) error {
	if err := h.Check(ctx); err != nil || len(spec) == 0 {
		return err
	}
	err := h.config.Catalog.Register(ctx, h.config.Table.Name, spec, h.uri(dir), h.config.Register)
	if err == nil {
		return nil
	}
	if h.config.Register == hiveddl.ByMSCK {
		if strays := h.CheckRoot(ctx); strays != nil {
			err = strays
		}
	}
	return fmt.Errorf("%s has its files but is not registered, which the next run tries again: %w", h.what, err)
}
