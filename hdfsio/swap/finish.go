package swap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"ch2hive/hdfsio"
	"ch2hive/hdfsio/retry"
)

// ErrDisturbed means that something else has changed the target since the journal was written.
var ErrDisturbed = errors.New("another program has changed the directory")

// Finish carries the swap out from wherever it stands. Afterwards the old entries are in Plan.Retired,
// which exists only if there were any.
func (s *Swap) Finish(ctx context.Context) error {
	if done, err := s.done(ctx); err != nil || done {
		return errors.Join(err, s.checkOwned(ctx))
	}
	for _, move := range s.journal.Gather {
		if err := s.moveIfThere(ctx, s.at(move.From), s.at(s.journal.Staged, move.To)); err != nil {
			return err
		}
	}
	if s.journal.Missing > 0 {
		return s.place(ctx)
	}
	return s.exchange(ctx)
}

func (s *Swap) done(ctx context.Context) (bool, error) {
	if s.journal.Missing == 0 {
		return s.exists(ctx, s.at(guardAfter))
	}
	staged, err := s.exists(ctx, s.at(s.journal.Staged))
	return !staged, err
}

// checkOwned fails if the working directory has been taken away, which makes everything in it look moved.
func (s *Swap) checkOwned(ctx context.Context) error {
	_, err := s.FS.Stat(ctx, s.Dir)
	return err
}

func (s *Swap) moveIfThere(ctx context.Context, from, to string) error {
	if err := s.FS.Rename(ctx, from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return s.checkOwned(ctx)
}

// place renames the highest directory that is still missing. A neighbour may have brought the upper ones meanwhile.
func (s *Swap) place(ctx context.Context) error {
	if staged, err := s.items(ctx, s.at(s.journal.Staged)); err != nil {
		return err
	} else if len(only(staged, s.journal.New)) < len(s.journal.New) {
		return fmt.Errorf("%w %s: new files are gone", ErrDisturbed, s.at(s.journal.Staged))
	}
	for up := s.journal.Missing - 1; up >= 0; up-- {
		from, to := s.at(s.journal.Staged), s.Target()
		for range up {
			from, to = path.Dir(from), path.Dir(to)
		}
		if err := s.FS.Rename(ctx, from, to); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return fmt.Errorf("%w %s: it has appeared meanwhile", ErrDisturbed, s.Target())
}

func (s *Swap) exchange(ctx context.Context) error {
	present, err := s.items(ctx, s.Target())
	if err != nil {
		return err
	}
	staged, err := s.items(ctx, s.at(s.journal.Staged))
	if err != nil {
		return err
	}
	if err := s.checkUndisturbed(present, staged); err != nil {
		return err
	}
	old := only(present, s.journal.Old)
	if len(old) > 0 {
		if err := retry.MkdirBelow(ctx, s.FS, s.Dir, s.at(s.journal.Retired)); err != nil {
			return err
		}
	}
	if err := s.raiseGuard(ctx, present); err != nil {
		return err
	}
	if err := s.moveAll(ctx, old, s.Target(), s.at(s.journal.Retired)); err != nil {
		return err
	}
	if err := s.moveAll(ctx, staged, s.at(s.journal.Staged), s.Target()); err != nil {
		return err
	}
	return s.FS.Rename(ctx, path.Join(s.Target(), GuardName), s.at(guardAfter))
}

func (s *Swap) checkNoStrangers(present []item) error {
	known := setOf(s.journal.Old, s.journal.New)
	for _, it := range present {
		if !known[it] && !hdfsio.Hidden(it.Name) && it.Name != GuardName {
			return fmt.Errorf("%w %s: %s has appeared", ErrDisturbed, s.Target(), it.Name)
		}
	}
	return nil
}

func (s *Swap) checkUndisturbed(present, staged []item) error {
	found := setOf(present, staged)
	for _, it := range s.journal.New {
		if !found[it] {
			return fmt.Errorf("%w %s: %s is gone", ErrDisturbed, s.Target(), it.Name)
		}
	}
	return s.checkNoStrangers(present)
}

// raiseGuard puts the guard in, writing another if a person has deleted it.
func (s *Swap) raiseGuard(ctx context.Context, present []item) error {
	if guarded(present) {
		return nil
	}
	from, to := s.at(guardBefore), path.Join(s.Target(), GuardName)
	if err := s.FS.Rename(ctx, from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft := from + ".draft"
	if err := retry.WriteFile(ctx, s.FS, draft, []byte(guardText)); err != nil {
		return err
	}
	err := s.FS.Rename(ctx, draft, to)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w %s: it is gone", ErrDisturbed, s.Target())
	}
	return err
}

func (s *Swap) moveAll(ctx context.Context, items []item, from, to string) error {
	for _, it := range items {
		if err := s.FS.Rename(ctx, path.Join(from, it.Name), path.Join(to, it.Name)); err != nil {
			return err
		}
	}
	return nil
}

func guarded(items []item) bool {
	return slices.ContainsFunc(items, func(it item) bool { return it.Name == GuardName })
}

// only returns those of items that are wanted, in their order.
func only(items, wanted []item) []item {
	set := setOf(wanted)
	return slices.DeleteFunc(slices.Clone(items), func(it item) bool { return !set[it] })
}

func setOf(lists ...[]item) map[item]bool {
	set := map[item]bool{}
	for _, it := range slices.Concat(lists...) {
		set[it] = true
	}
	return set
}
