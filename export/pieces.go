package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"ch2hive/export/clickhouse"
	"ch2hive/export/publish"
	"ch2hive/export/state"
)

// stageOnePiece writes Request.Piece, and publishes nothing.
func (r *run) stageOnePiece(ctx context.Context, d *day, result *Result) error {
	if action, err := r.admit(ctx, d); err != nil || action != state.Write {
		return err
	}
	pieces, err := r.cut(ctx, d)
	if err != nil {
		return err
	}
	piece, err := r.stagePiece(ctx, d, r.Piece, pieces[r.Piece-1], true)
	if err == nil {
		staged := publish.Manifest{Files: piece.Files}
		result.Status, result.Rows, result.Files, result.Bytes = Staged, piece.Rows, len(piece.Files), staged.Bytes()
	}
	return err
}

// gatherPieces writes the pieces that are missing, and takes them all in if they add up to the day as it is now.
// If they do not, it checks each saved piece against ClickHouse and writes again those that differ.
func (r *run) gatherPieces(ctx context.Context, d *day, tx *publish.Tx) (sum clickhouse.Summary, err error) {
	var whole clickhouse.Summary
	for _, recheck := range []bool{false, true} {
		if sum, err = r.stagePieces(ctx, d, recheck); err != nil {
			return sum, err
		}
		if whole, err = r.summarizeAll(ctx, d.Selections); err != nil {
			return sum, err
		}
		if sum == whole {
			return sum, r.takePieces(ctx, d, tx, whole)
		}
	}
	return sum, fmt.Errorf("the day keeps changing: its pieces hold %d rows and ClickHouse %d. Fix: run it again once the day is loaded", sum.Rows, whole.Rows)
}

func (r *run) stagePieces(ctx context.Context, d *day, recheck bool) (sum clickhouse.Summary, err error) {
	pieces, err := r.cut(ctx, d)
	if err != nil {
		return sum, err
	}
	for i, selections := range pieces {
		piece, err := r.stagePiece(ctx, d, i+1, selections, recheck)
		if err != nil {
			return sum, err
		}
		sum = sum.Add(summaryOf(piece))
	}
	return sum, nil
}

// takePieces adds up again what it takes, since another process may have replaced a piece meanwhile.
func (r *run) takePieces(ctx context.Context, d *day, tx *publish.Tx, whole clickhouse.Summary) error {
	pieces, err := tx.Pieces(ctx)
	if err != nil {
		return err
	}
	var taken clickhouse.Summary
	for _, piece := range pieces {
		if piece.Of == r.job.Pieces && piece.MappingHash == r.pieceHash(d) {
			taken, err = taken.Add(summaryOf(piece)), tx.TakePiece(ctx, piece)
		} else {
			err = tx.DropPiece(ctx, piece)
		}
		if err != nil {
			return err
		}
	}
	if taken != whole {
		return errors.New("another run changed a piece meanwhile. Fix: run it again")
	}
	return nil
}

// stagePiece keeps a piece that an earlier run saved, unless recheck finds that its rows have changed.
func (r *run) stagePiece(ctx context.Context, d *day, index int, selections []clickhouse.Selection, recheck bool) (_ publish.Piece, err error) {
	tx, err := r.table.BeginPiece(ctx, d.Spec, index, r.job.Pieces)
	if err != nil {
		return publish.Piece{}, err
	}
	defer func() { err = cmp.Or(err, tx.Close(ctx)) }()
	saved, err := tx.Saved(ctx)
	if err != nil {
		return publish.Piece{}, err
	}
	if saved != nil && saved.MappingHash == r.pieceHash(d) {
		if !recheck {
			return *saved, nil
		}
		if now, err := r.summarizeAll(ctx, selections); err != nil || now == summaryOf(*saved) {
			return *saved, err
		}
	}
	counted, err := r.count(ctx, selections)
	if err != nil {
		return publish.Piece{}, err
	}
	read, err := r.copyRows(ctx, d, selections, counted, forSwap{tx})
	if err != nil {
		return publish.Piece{}, err
	}
	piece, err := tx.Save(ctx, publish.Piece{
		Rows: read.Rows, Fingerprint: fingerprint(read), MappingHash: r.pieceHash(d), Selection: strings.Join(queries(selections), "; "),
	})
	if err == nil {
		r.Log.Info(fmt.Sprintf("%v: wrote piece %d of %d, %d rows", d.period, index, r.job.Pieces, read.Rows))
	}
	return piece, err
}

// pieceHash covers the table's layout too: a piece written before the table gained an escape character is of no use after.
func (r *run) pieceHash(d *day) string {
	layout := d.Layout
	return fmt.Sprintf("%s %v %d %d %v %v", r.plan.MappingHash(), layout.Format, layout.Header, layout.Footer, layout.Text, layout.CSV)
}

// cut returns each piece's rows in every source table.
func (r *run) cut(ctx context.Context, d *day) ([][]clickhouse.Selection, error) {
	pieces := make([][]clickhouse.Selection, r.job.Pieces)
	for _, selection := range d.Selections {
		parts, err := r.ch.Pieces(ctx, selection, r.job.Pieces)
		if err != nil {
			return nil, err
		}
		for i, part := range parts {
			pieces[i] = append(pieces[i], part)
		}
	}
	return pieces, nil
}

func (r *run) summarizeAll(ctx context.Context, selections []clickhouse.Selection) (total clickhouse.Summary, err error) {
	for _, selection := range selections {
		sum, err := r.ch.Summarize(ctx, selection)
		if err != nil {
			return total, err
		}
		total = total.Add(sum)
	}
	return total, nil
}

func summaryOf(piece publish.Piece) clickhouse.Summary {
	sum, _ := strconv.ParseUint(piece.Fingerprint, 16, 64) // a damaged one then fails to add up
	return clickhouse.Summary{Rows: piece.Rows, Fingerprint: sum}
}
