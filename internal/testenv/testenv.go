// Package testenv gives tests real services on loopback. A test that needs one that is not installed skips,
// or fails if POOLMETER_TEST_REQUIRE is set, as it is in CI.
package testenv

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Missing skips or fails a test because something is not installed.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("POOLMETER_TEST_REQUIRE") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Program returns the path of the first of these names that is installed.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "%s is not installed", names[0])
	return ""
}

// SkipIfShort is for a test that takes many seconds, which go test -short leaves to the full run.
func SkipIfShort(t testing.TB, what string) {
	t.Helper()
	if testing.Short() {
		t.Skipf("%s is too slow for -short", what)
	}
}

// SeedCount is how many seeds a property is tried on: as many as a variable of the environment says, or else all,
// of which go test -short takes a third.
func SeedCount(variable string, all int) int {
	if asked, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		return asked
	}
	if testing.Short() {
		return max(1, all/3)
	}
	return all
}

// SlowProgram is Program for a server or a browser.
func SlowProgram(t testing.TB, names ...string) string {
	t.Helper()
	SkipIfShort(t, names[0])
	return Program(t, names...)
}

// Check ends a test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns a call's value, and panics with its error. It is for steps that are not what a test is about.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Equal fails a test, and lets it go on, unless two values are the same.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains fails a test, and lets it go on, unless a text holds a part.
func Contains(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in:\n%s", part, text)
	}
}

// patience is how long a test waits for something. It only keeps a broken test from hanging.
const patience = 3 * time.Minute

// Eventually waits until check returns nil.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still, after waiting: %v", err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress() string {
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// WriteFile writes a file into a new temporary folder, and returns its path.
func WriteFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// ReadFile returns the text of a file.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Check(t, err)
	return string(text)
}

// Current fails unless a generated file holds want. With UPDATE set, it writes the file instead.
func Current(t testing.TB, path, want string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Check(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("%s is out of date: run make generate", path)
	}
}
