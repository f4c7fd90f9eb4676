package hdfsio

import "ch2hive/hdfsio/internal/wire"

// SetDial routes the later connections of a real file system through dial.
func SetDial(fsys FS, dial wire.DialFunc) { fsys.(*cluster).pool.settings.dial = dial }
