package transfer

import (
	"context"
	"errors"

	"ch2hive/export/batch"
	"ch2hive/export/format"
)

// worker takes blocks all the way from the wire to a file, on one core.
type worker struct {
	files  *fileSet
	number int

	unpacked batch.Batch
	// converter is for the types of this selection.
	converter *batch.Converter
	selection int

	output *output
	writer format.Writer
}

func (w *worker) run(ctx context.Context, parcels <-chan parcel) error {
	for p := range parcels {
		err := ctx.Err()
		if err == nil {
			err = w.write(p)
		}
		if bad, ok := errors.AsType[*batch.ValueError](err); ok {
			err = w.files.explain(bad, p, &w.unpacked)
		}
		if p.Release(); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return w.leaveFile()
}

func (w *worker) write(p parcel) error {
	rows, err := w.convert(p)
	if err != nil {
		return err
	}
	if w.output == nil {
		if w.output, err = w.files.take(w.number); err != nil {
			return err
		}
		w.writer = w.output.NewWriter(w.files.Workers + w.files.OtherWorkers)
	}
	if err := w.writer.Write(rows); err != nil {
		return err
	}
	w.files.Counters.Rows.Add(int64(rows.Rows))
	if w.files.full(w.output) {
		return w.leaveFile()
	}
	return nil
}

func (w *worker) convert(p parcel) (_ *batch.Batch, err error) {
	if w.converter == nil || w.selection != p.selection {
		t := w.files.Transfer
		if w.converter, err = batch.NewConverter(t.Selections[p.selection].Fields(), t.Fields, t.Options); err != nil {
			return nil, err
		}
		w.selection = p.selection
	}
	if err := p.Unpack(&w.unpacked); err != nil {
		return nil, err
	}
	return w.converter.Convert(&w.unpacked)
}

func (w *worker) leaveFile() error {
	o := w.output
	if o == nil {
		return nil
	}
	w.output = nil
	if err := w.writer.Close(); err != nil {
		return err
	}
	return w.files.leave(o)
}
