package stacktest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the directory of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	root, err := findRoot()
	require.NoError(t, err)
	return root
}

var findRoot = sync.OnceValues(func() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(goMod))), err
})

// Binary returns the path of ch2hive, built once from the checkout.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := build()
	require.NoError(t, err)
	return binary
}

// Each test package has its own copy, since packages run at the same time. It stays, so that Go need not link again.
var build = sync.OnceValues(func() (string, error) {
	root, err := findRoot()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, ".build", filepath.Base(os.Args[0]), "ch2hive")
	command := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "ch2hive/cmd/ch2hive")
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ch2hive: %w\n%s", err, output)
	}
	return binary, nil
})

// Script runs one of the checkout's scripts, such as "stack" or "servers/kdc", and returns its standard output.
func Script(t testing.TB, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(filepath.Join(Root(t), "scripts", name), args...)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, "scripts/%s %s\n%s%s", name, strings.Join(args, " "), output, &stderr)
	return string(output)
}
