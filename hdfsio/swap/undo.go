package swap

import (
	"context"
	"errors"
	"fmt"
	"path"
)

// Undo takes back a swap that cannot be finished, and deletes its journal.
// It returns ErrDisturbed, and changes nothing, if the old entries can no longer be put back as they were.
func (s *Swap) Undo(ctx context.Context) error {
	if done, err := s.done(ctx); err != nil {
		return err
	} else if done {
		return errors.New("the swap is already complete")
	}
	if s.journal.Missing == 0 {
		if err := s.restore(ctx); err != nil {
			return err
		}
	}
	for _, move := range s.journal.Gather {
		if err := s.moveIfThere(ctx, s.at(s.journal.Staged, move.To), s.at(move.From)); err != nil {
			return err
		}
	}
	return s.FS.Remove(ctx, s.at(journalName))
}

func (s *Swap) restore(ctx context.Context) error {
	present, err := s.items(ctx, s.Target())
	if err != nil {
		return err
	}
	retired, err := s.items(ctx, s.at(s.journal.Retired))
	if err != nil {
		return err
	}
	if arrived := only(present, s.journal.New); len(arrived)+len(retired) > 0 {
		if err := s.checkRestorable(present, retired); err != nil {
			return err
		}
		if err := s.raiseGuard(ctx, present); err != nil {
			return err
		}
		if err := s.moveAll(ctx, arrived, s.Target(), s.at(s.journal.Staged)); err != nil {
			return err
		}
		if err := s.moveAll(ctx, retired, s.at(s.journal.Retired), s.Target()); err != nil {
			return err
		}
	}
	// A guard that was there before this swap still has its reason.
	if unused, err := s.exists(ctx, s.at(guardBefore)); err != nil || unused {
		return err
	}
	return s.moveIfThere(ctx, path.Join(s.Target(), GuardName), s.at(guardBefore))
}

func (s *Swap) checkRestorable(present, retired []item) error {
	if len(only(present, s.journal.Old))+len(retired) < len(s.journal.Old) {
		return fmt.Errorf("%w %s: old files are gone", ErrDisturbed, s.Target())
	}
	return s.checkNoStrangers(present)
}
