package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"ch2hive/scripts/localstack"
)

// servers is the stack, with the means to measure on it.
type servers struct {
	*localstack.Stack
	root          string // of the checkout
	clickHousePID int
	nameNode      string // as a URL
}

func connect() (*servers, error) {
	stack, err := localstack.Connect()
	if err != nil {
		return nil, err
	}
	s := &servers{Stack: stack, root: os.Getenv("BENCH_ROOT")}
	pid, err := os.ReadFile(filepath.Join(os.Getenv("STACK_DIR"), "clickhouse.pid"))
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Sscan(string(pid), &s.clickHousePID); err != nil {
		return nil, err
	}
	base, err := strconv.Atoi(os.Getenv("STACK_PORT"))
	s.nameNode = fmt.Sprintf("hdfs://127.0.0.1:%d", base+2)
	return s, err
}

func (s *servers) execClickHouse(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.ClickHouse(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// clickHouseCPU returns the seconds of CPU that the whole server has used so far.
func (s *servers) clickHouseCPU() (float64, error) {
	const ticksPerSecond = 100 // Linux fixes it for /proc
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.clickHousePID))
	if err != nil {
		return 0, err
	}
	_, afterName, _ := strings.Cut(string(stat), ") ")
	var user, system float64
	_, err = fmt.Sscan(strings.Join(strings.Fields(afterName)[11:13], " "), &user, &system)
	return (user + system) / ticksPerSecond, err
}

// cost is what a contender used besides the servers' time.
type cost struct {
	cpu    float64 // seconds
	memory int64   // the peak of its largest process
}

// execute runs a program, which is relative to the checkout if it has a slash.
func (s *servers) execute(ctx context.Context, program string, args ...string) (cost, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = s.root
	if output, err := command.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", program, err, output[max(0, len(output)-2000):])
	}
	state := command.ProcessState
	return cost{(state.UserTime() + state.SystemTime()).Seconds(), state.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}
