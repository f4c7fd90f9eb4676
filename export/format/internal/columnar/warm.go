package columnar

import (
	"runtime"
	"unsafe"
)

// warm reads a table in order, if so many lookups are about to touch much of it at random. On a wide table the
// other columns have pushed it out of the processor's cache, and a line fetched in order costs a tenth as much.
func warm[T any](table []T, lookups int) {
	const cacheLine, cacheBytes = 64, 512 << 10
	var entry T
	size := int(unsafe.Sizeof(entry))
	if bytes := len(table) * size; bytes > cacheBytes || bytes > 2*cacheLine*lookups {
		return
	}
	for i := 0; i < len(table); i += cacheLine / size {
		runtime.KeepAlive(table[i])
	}
}
