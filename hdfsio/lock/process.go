package lock

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// Process says who holds a lock.
type Process struct {
	User, Host string
	PID        int
	// Space is equal for processes that see each other's ids: the same boot of a host, and the same container.
	// It is empty where that cannot be told.
	Space string
	// Started is the kernel's start time, which tells a process from a later one with its id.
	Started string
}

// Self describes this process.
func Self() Process { return self() }

var self = sync.OnceValue(func() Process {
	p := Process{User: strconv.Itoa(os.Getuid()), PID: os.Getpid()}
	if account, err := user.Current(); err == nil {
		p.User = account.Username
	}
	p.Host, _ = os.Hostname() // an empty name only makes messages poorer
	if _, started, ok := procStat(p.PID); ok {
		p.Space, p.Started = space(p), started
	}
	return p
})

func space(p Process) string {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	pids, pidsErr := os.Readlink("/proc/self/ns/pid")
	// A /proc mounted for another namespace numbers processes differently.
	seenAs, _ := os.Readlink("/proc/self")
	if bootErr != nil || pidsErr != nil || seenAs != strconv.Itoa(p.PID) {
		return ""
	}
	clock, _ := os.Readlink("/proc/self/ns/time") // shifts start times; absent before Linux 5.6
	sum := sha256.Sum256([]byte(p.Host + string(boot) + pids + clock))
	return fmt.Sprintf("%x", sum[:8])
}

// dead is true only when the process is known to have ended.
func (p Process) dead() bool {
	if p.Space == "" || p.Space != Self().Space {
		return false
	}
	if state, started, ok := procStat(p.PID); ok {
		return state == "Z" || started != p.Started
	}
	// /proc may hide other users' processes, but signal 0 finds them.
	process, err := os.FindProcess(p.PID)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

// procStat returns fields 3 and 22 of /proc/PID/stat. Field 2 is in brackets and may hold anything.
func procStat(pid int) (state, started string, ok bool) {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	line := string(data)
	fields := strings.Fields(line[strings.LastIndex(line, ")")+1:])
	if err != nil || len(fields) < 20 {
		return "", "", false
	}
	return fields[0], fields[19], true
}
