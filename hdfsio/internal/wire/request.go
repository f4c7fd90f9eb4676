package wire

import (
	"io/fs"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers, from Hadoop's ClientNamenodeProtocol.proto, acl.proto and ProtobufRpcEngine.proto.
const (
	headerMethod        = 1
	permissionBits      = 1
	createUnmasked      = 9
	mkdirsUnmasked      = 4
	addBlockExclude     = 4
	finishedBlock       = 3 // "previous" of addBlock and "last" of complete
	setTimesModified    = 2
	setTimesAccessed    = 3
	listingNeedLocation = 3
)

// SetUnmasked sends the modes before the umask with new files and directories, as Hadoop's own client does.
// The NameNode uses them in place of the masked ones under a default ACL.
func (l *Link) SetUnmasked(file, dir fs.FileMode) {
	l.add("create", appendBytesField(nil, createUnmasked, appendUintField(nil, permissionBits, uint64(file))))
	l.add("mkdirs", appendBytesField(nil, mkdirsUnmasked, appendUintField(nil, permissionBits, uint64(dir))))
}

// SetExcluded keeps new blocks off some DataNodes, each an encoded DatanodeInfoProto.
func (l *Link) SetExcluded(dataNodes [][]byte) {
	var fields []byte
	for _, node := range dataNodes {
		fields = appendBytesField(fields, addBlockExclude, node)
	}
	l.add("addBlock", fields)
}

// SetModTime makes Chtimes send t to the millisecond, not the second, and leave the access time alone.
func (l *Link) SetModTime(t time.Time) {
	const unchanged = math.MaxUint64 // Java's -1
	fields := appendUintField(nil, setTimesModified, uint64(t.UnixMilli()))
	l.add("setTimes", appendUintField(fields, setTimesAccessed, unchanged))
}

// ListBlocks sets whether listings say where each file's blocks are.
func (l *Link) ListBlocks(on bool) {
	l.add("getListing", appendUintField(nil, listingNeedLocation, protowire.EncodeBool(on)))
}

func (l *Link) add(method string, fields []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.extra[method] = fields
}

// amend appends the extra fields to a call's arguments. In protobuf a later value replaces an earlier one.
// The frames of a handshake have no method, and pass as they are.
func (l *Link) amend(frame []byte) (method string, amended []byte) {
	messages := split(frame)
	if len(messages) != 3 {
		return "", frame
	}
	method = string(bytesField(messages[1], headerMethod))

	l.mu.Lock()
	defer l.mu.Unlock()
	arguments := slices.Concat(messages[2], l.extra[method])
	switch method {
	case "create":
		l.lastBlock = nil
	case "addBlock", "complete":
		arguments = l.withFinishedBlock(arguments)
	}
	return method, join(messages[0], messages[1], arguments)
}

// withFinishedBlock names the block just written in a repeated call. The library names it only the first time,
// and a NameNode that was not ready for it then would never commit it.
func (l *Link) withFinishedBlock(arguments []byte) []byte {
	if block := bytesField(arguments, finishedBlock); block != nil {
		l.lastBlock = block
	} else if l.lastBlock != nil {
		return appendBytesField(arguments, finishedBlock, l.lastBlock)
	}
	return arguments
}
