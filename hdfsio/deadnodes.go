package hdfsio

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"google.golang.org/protobuf/proto"
)

const (
	// shunFor is Hadoop's own figure, and about as long as a NameNode takes to give a DataNode up.
	shunFor      = 10 * time.Minute
	probeTimeout = 5 * time.Second
)

// deadNodes remembers the DataNodes that the NameNode still offers but that do not answer. New blocks avoid them,
// as they do with Hadoop's own client. Files keep their replication factor, so the NameNode makes up any shortfall.
type deadNodes struct {
	mu    sync.Mutex
	nodes map[string]deadNode // by address
}

type deadNode struct {
	info  []byte // an encoded DatanodeInfoProto
	until time.Time
}

func (d *deadNodes) list() [][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	var infos [][]byte
	for _, node := range d.nodes {
		if time.Now().Before(node.until) {
			infos = append(infos, node.info)
		}
	}
	return infos
}

// examine probes the pipeline of a file's last block, and reports whether it found a dead DataNode.
func (d *deadNodes) examine(ctx context.Context, s *session, file string, settings settings) bool {
	pipeline := lastPipeline(s, file, settings.options.UseDatanodeHostname)
	dead := map[string]deadNode{}
	for address, info := range pipeline {
		if !answers(ctx, address, min(probeTimeout, settings.idle)) {
			dead[address] = deadNode{info, time.Now().Add(shunFor)}
		}
	}
	if len(dead) == 0 || ctx.Err() != nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.nodes == nil {
		d.nodes = map[string]deadNode{}
	}
	for address, node := range dead {
		d.nodes[address] = node
	}
	return true
}

// forget gives every DataNode another chance, and reports whether any needed one.
func (d *deadNodes) forget() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	shunned := len(d.nodes) > 0
	d.nodes = nil
	return shunned
}

// lastPipeline returns the encoded DataNodes of a file's last block by address, or none if the NameNode does not say.
func lastPipeline(s *session, file string, byHostname bool) map[string][]byte {
	s.link.ListBlocks(true)
	defer s.link.ListBlocks(false)
	siblings, _ := s.client.ReadDir(path.Dir(file))

	pipeline := map[string][]byte{}
	for _, sibling := range siblings {
		if sibling.Name() != path.Base(file) {
			continue
		}
		for _, node := range sibling.Sys().(*hdfs.FileStatus).GetLocations().GetLastBlock().GetLocs() {
			host := node.GetId().GetIpAddr()
			if byHostname {
				host = node.GetId().GetHostName()
			}
			if info, err := proto.Marshal(node); err == nil {
				pipeline[net.JoinHostPort(host, strconv.Itoa(int(node.GetId().GetXferPort())))] = info
			}
		}
	}
	return pipeline
}

// answers connects and hangs up. A live DataNode hangs up too; for a frozen one only the kernel accepts.
func answers(ctx context.Context, address string, timeout time.Duration) bool {
	dialer := net.Dialer{Timeout: timeout}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	if errors.Join(conn.SetDeadline(time.Now().Add(timeout)), conn.(*net.TCPConn).CloseWrite()) != nil {
		return false
	}
	_, err = io.Copy(io.Discard, conn)
	return !errors.Is(err, os.ErrDeadlineExceeded)
}
