package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"ch2hive/hiveddl"
)

const pieceRecord = ".piece.json"

// Piece is a finished part of a partition that waits to be published. Index, Of, Files and Written are filled in by Save.
type Piece struct {
	Index       int    `json:"index"`
	Of          int    `json:"of"`
	Rows        int64  `json:"rows"`
	Fingerprint string `json:"fingerprint"`
	MappingHash string `json:"mapping_hash"`
	// Selection says which of the source's rows it holds.
	Selection string `json:"selection"`
	Files     []File `json:"files"`
	Written   Stamp  `json:"written"`
}

func (p Piece) dirName() string { return fmt.Sprintf("%d-of-%d", p.Index, p.Of) }

// PieceTx holds one piece's lock. Only Create may be called concurrently. Always Close it.
type PieceTx struct {
	stage
	partition string
	piece     Piece
}

// BeginPiece locks one piece of a partition, whether or not the partition itself is locked.
func (t *Table) BeginPiece(ctx context.Context, spec hiveddl.Spec, index, of int) (*PieceTx, error) {
	if err := t.checkReplicated(ctx, t.home()); err != nil {
		return nil, err
	}
	piece := Piece{Index: index, Of: of}
	h, err := t.acquire(ctx, keyOf(spec)+"^"+piece.dirName(), fmt.Sprintf("piece %d of %d of %s", index, of, t.title(spec)))
	if err != nil {
		return nil, err
	}
	tx := &PieceTx{stage: stage{hold: h}, partition: keyOf(spec), piece: piece}
	tx.reset()
	return tx, nil
}

// Saved returns the piece as an earlier run saved it, or nil.
func (tx *PieceTx) Saved(ctx context.Context) (*Piece, error) {
	return tx.readPiece(ctx, tx.home(piecesDir, tx.partition, tx.piece.dirName()))
}

// Save stores the staged files as the piece, in place of any earlier one, and returns p as stored.
func (tx *PieceTx) Save(ctx context.Context, p Piece) (Piece, error) {
	err := tx.save(ctx, &p)
	return p, tx.explain(ctx, err)
}

func (tx *PieceTx) save(ctx context.Context, p *Piece) (err error) {
	if p.Files, err = tx.reconcile(ctx); err != nil {
		return err
	}
	p.Index, p.Of, p.Written = tx.piece.Index, tx.piece.Of, tx.stamp()
	if err := tx.writeRecord(ctx, tx.at(stagedDir, pieceRecord), p); err != nil {
		return err
	}
	if err := tx.discardSaved(ctx, tx.home(piecesDir, tx.partition, p.dirName())); err != nil {
		return err
	}
	tx.reset()
	return tx.moveHome(ctx, tx.at(stagedDir), piecesDir, tx.partition, p.dirName())
}

// discardSaved deletes dir by way of the lock's directory, so that it is fenced.
func (h *hold) discardSaved(ctx context.Context, dir string) error {
	doomed := path.Join(h.lock.Dir(), "doomed")
	if err := h.fs.RemoveAll(ctx, doomed); err != nil {
		return err
	}
	return ignore(h.fs.Rename(ctx, dir, doomed), fs.ErrNotExist)
}

// readPiece gives nil for a piece that is missing or not whole, since either must be written again.
func (t *Table) readPiece(ctx context.Context, dir string) (*Piece, error) {
	var p Piece
	if err := t.readRecord(ctx, path.Join(dir, pieceRecord), &p); err != nil {
		return nil, ignore(err, fs.ErrNotExist, errDamaged)
	}
	s, err := t.listDir(ctx, dir)
	if err != nil || !s.Exists || !sameFiles(p.Files, s.Files) || p.dirName() != path.Base(dir) {
		return nil, err
	}
	return &p, nil
}

// Pieces returns the partition's finished pieces that have not been taken, ordered by Of and Index.
func (tx *Tx) Pieces(ctx context.Context) ([]Piece, error) {
	entries, err := tx.list(ctx, tx.home(piecesDir, tx.key))
	if err != nil {
		return nil, err
	}
	var pieces []Piece
	for _, entry := range entries {
		p, err := tx.readPiece(ctx, tx.home(piecesDir, tx.key, entry.Name))
		if err != nil {
			return nil, err
		} else if p != nil {
			pieces = append(pieces, *p)
		}
	}
	slices.SortFunc(pieces, func(a, b Piece) int { return cmp.Or(a.Of-b.Of, a.Index-b.Index) })
	return pieces, nil
}

// TakePiece adds a piece to what Commit publishes. If there is no Commit, Close or the next run puts it back.
func (tx *Tx) TakePiece(ctx context.Context, p Piece) error {
	return tx.explain(ctx, tx.takePiece(ctx, p))
}

func (tx *Tx) takePiece(ctx context.Context, p Piece) error {
	if err := tx.mkdir(ctx, borrowedPieces); err != nil {
		return err
	}
	tx.borrowing = true
	place, borrowed := tx.home(piecesDir, tx.key), tx.at(borrowedPieces, p.dirName())
	if err := tx.fs.Rename(ctx, path.Join(place, p.dirName()), borrowed); ignore(err, fs.ErrNotExist) != nil {
		return err
	}
	if taken, err := tx.readPiece(ctx, borrowed); err != nil {
		return err
	} else if taken == nil || taken.Written.Run != p.Written.Run || !slices.Equal(taken.Files, p.Files) {
		return errors.New(tx.what + ": piece " + p.dirName() + " has been written again meanwhile; run again")
	}
	tx.pieces = append(tx.pieces, p)
	return ignore(tx.fs.Remove(ctx, place), fs.ErrExist, fs.ErrNotExist)
}

// DropPiece deletes a piece that is out of date and has not been taken.
func (tx *Tx) DropPiece(ctx context.Context, p Piece) error {
	if err := tx.discardSaved(ctx, tx.home(piecesDir, tx.key, p.dirName())); err != nil {
		return err
	}
	return ignore(tx.fs.Remove(ctx, tx.home(piecesDir, tx.key)), fs.ErrExist, fs.ErrNotExist)
}
