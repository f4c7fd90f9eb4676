package stacktest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// With returns an Env whose commands get these further NAME=value variables.
func (e *Env) With(vars ...string) *Env {
	with := *e
	with.vars = slices.Concat(e.vars, vars)
	return &with
}

// File writes a local file, such as a job file, and returns its path.
func (e *Env) File(name, content string) string {
	e.t.Helper()
	path := filepath.Join(e.t.TempDir(), name)
	require.NoError(e.t, os.WriteFile(path, []byte(e.Expand(content)), 0o600))
	return path
}

// Run runs ch2hive to its end, whatever its exit code.
func (e *Env) Run(args ...string) Result {
	e.t.Helper()
	return e.Start(args...).Wait()
}

// OK runs ch2hive, which must exit with 0.
func (e *Env) OK(args ...string) Result {
	e.t.Helper()
	return e.Run(args...).RequireCode(0)
}

// Start starts ch2hive. If it still runs when the test ends, it is killed.
func (e *Env) Start(args ...string) *Process {
	e.t.Helper()
	return e.StartProgram(Binary(e.t), args...)
}

// StartProgram is Start for any program. Like a scheduler's task, it gets an empty directory and few variables:
// PATH, the stack's addresses, and those from With.
func (e *Env) StartProgram(program string, args ...string) *Process {
	e.t.Helper()
	command := exec.Command(program)
	for _, arg := range args {
		command.Args = append(command.Args, e.Expand(arg))
	}
	command.Dir = e.t.TempDir()
	command.Env = e.Vars()
	p := &Process{t: e.t, command: command, done: make(chan struct{})}
	command.Stdout, command.Stderr = &p.stdout, &p.stderr
	require.NoError(e.t, command.Start())
	go func() {
		_ = command.Wait() // ProcessState has the outcome
		close(p.done)
	}()
	e.t.Cleanup(p.Kill)
	return p
}

// Vars returns the environment that commands get.
func (e *Env) Vars() []string {
	vars := []string{
		"PATH=" + os.Getenv("PATH"), "HADOOP_CONF_DIR=" + e.Stack.HadoopConf,
		"CH2HIVE_CLICKHOUSE=" + e.Stack.ClickHouseURL, "CH2HIVE_HIVE=" + e.Stack.HiveURL,
	}
	for _, pair := range e.vars {
		vars = append(vars, e.Expand(pair))
	}
	return vars
}

// Process is a started command. Signal and Kill may be called from any goroutine.
type Process struct {
	t              testing.TB
	command        *exec.Cmd
	stdout, stderr strings.Builder
	done           chan struct{}
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) { _ = p.command.Process.Signal(signal) }

// Kill sends SIGKILL and waits until the process is gone.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.done
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the end. A process that hangs is made to print its goroutines, and fails the test.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		p.Signal(syscall.SIGCONT)
		p.Signal(syscall.SIGQUIT)
		<-p.done
		p.t.Fatalf("%s did not end in %s\n%s", p.command, patience, &p.stderr)
	}
	state := p.command.ProcessState
	return Result{
		Stdout: p.stdout.String(), Stderr: p.stderr.String(), Code: state.ExitCode(),
		t: p.t, command: p.command.String(),
	}
}
