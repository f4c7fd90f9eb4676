package hdfsio

import (
	"path"
	"strings"
)

// Location is a place on HDFS, as Hive names it.
type Location struct {
	// Authority is a nameservice or a NameNode's host and port. Empty means the default file system.
	Authority string
	Path      string
}

// ParseLocation splits an hdfs:// URI. Hive prints paths unescaped, so %, ? and # are part of the name:
// the directory of the partition 00:30 really is called 00%3A30.
func ParseLocation(uri string) (Location, error) {
	scheme, rest, found := strings.Cut(uri, ":/")
	if !found || strings.Contains(scheme, "/") {
		return Location{}, configErrorf("location %q has no scheme: it must start with hdfs://", uri)
	}
	if !strings.EqualFold(scheme, "hdfs") {
		// The rest stays out of the message: object store URIs can hold keys.
		return Location{}, configErrorf("%s:// locations are not supported: the location must start with hdfs://", scheme)
	}
	var authority string
	if afterSlashes, ok := strings.CutPrefix(rest, "/"); ok {
		authority, rest, _ = strings.Cut(afterSlashes, "/")
	}
	return Location{Authority: authority, Path: path.Clean("/" + rest)}, nil
}

// String returns the URI in the form that Hive reads and prints.
func (l Location) String() string { return "hdfs://" + l.Authority + l.Path }
