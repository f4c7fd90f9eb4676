package load

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// finishText compresses one of Hive's text files, and gives it the lines that Hive skips on reading but does not write.
func (l *Load) finishText(ctx context.Context, name string) error {
	fsys := l.HDFS.FS()
	in, err := fsys.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := fsys.Create(ctx, name+".gz")
	if err != nil {
		return err
	}
	blank := func(lines int) io.Reader { return strings.NewReader(strings.Repeat("\n", lines)) }
	zipped := gzip.NewWriter(out)
	_, err = io.Copy(zipped, io.MultiReader(blank(l.Day.Layout.Header), in, blank(l.Day.Layout.Footer)))
	if err := cmp.Or(err, zipped.Close(), out.Close()); err != nil {
		return err
	}
	return fsys.Remove(ctx, name)
}
