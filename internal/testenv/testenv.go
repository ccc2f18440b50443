// Package testenv gives tests real services on loopback. A test that needs one that is not installed skips,
// or fails if POOLMETER_TEST_REQUIRE is set, as it is in CI.
package testenv

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// Missing skips or fails a test for want of something.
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
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Eventually waits until check returns nil. The limit only keeps a broken test from hanging.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for err := check(); err != nil; err = check() {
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

// Current fails unless a generated file holds want. With UPDATE set, it writes the file instead.
func Current(t testing.TB, path, want string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Check(t, os.WriteFile(path, []byte(want), 0o644))
	}
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("%s is out of date: run make generate", path)
	}
}

// Run runs a program to its end, and returns its standard output.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// Process is a program that runs beside a test.
type Process struct {
	*exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// Start starts a program that is killed when the test ends. A failed test shows its output.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p, err := start(cmd)
	Check(t, err)
	t.Cleanup(func() {
		if p.End(syscall.SIGKILL); t.Failed() {
			output := p.Output()
			t.Logf("%s:\n%s", cmd, output[max(0, len(output)-6000):])
		}
	})
	return p
}

func start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{Cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p, p, time.Second
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // End returns the exit code.
		close(p.done)
	}()
	return p, nil
}

func (p *Process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

// Output returns what the program has printed so far.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// Await waits until the program has printed a text.
func (p *Process) Await(t testing.TB, text string) {
	t.Helper()
	Eventually(t, func() error {
		ended := p.Ended()
		if bytes.Contains([]byte(p.Output()), []byte(text)) {
			return nil
		} else if ended {
			t.Fatalf("%s ended without printing %q", p.Path, text)
		}
		return fmt.Errorf("%s has not printed %q", p.Path, text)
	})
}

// Ended reports whether the program has exited.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// End sends a signal, waits for the program to exit, and returns its exit code.
func (p *Process) End(signal syscall.Signal) int {
	_ = p.Process.Signal(signal) // It may have exited already.
	<-p.done
	return p.ProcessState.ExitCode()
}

// Fastest returns the shortest of some runs of each job. The jobs take turns, so that noise hits them alike.
func Fastest(runs int, jobs ...func()) []time.Duration {
	best := make([]time.Duration, len(jobs))
	for run := range runs {
		for i, job := range jobs {
			start := time.Now()
			job()
			if took := time.Since(start); run == 0 || took < best[i] {
				best[i] = took
			}
		}
	}
	return best
}
