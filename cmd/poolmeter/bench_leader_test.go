package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"poolmeter/catalog/civil"
	"poolmeter/exporter/metrics"
	"poolmeter/internal/daemon"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/status"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
)

const leaderName = "benchmark"

var warnings = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))

// leaderJobs takes the lease, and returns the jobs of the real daemon.
func leaderJobs(ctx context.Context, l *ledger.Ledger, config string) []daemon.Job {
	free := testenv.Must(control.CurrentLease(ctx, l))
	lease := testenv.Must(control.TakeLease(ctx, l, free, leaderName))
	settings := &testenv.Must(loadConfig(config)).Settings
	return testenv.Must(daemon.NewLeaderJobs(ctx, l, *lease, settings, warnings)).All
}

// runPass runs each job once. As in the daemon they run side by side, except that some wait for the facts.
func runPass(ctx context.Context, jobs []daemon.Job) {
	var fetching, others sync.WaitGroup
	for _, job := range jobs {
		if job.BringsFacts {
			fetching.Go(func() { job.Run(ctx, ctx) })
		}
	}
	for _, job := range jobs {
		if job.BringsFacts {
			continue
		}
		others.Go(func() {
			if job.WaitsForFacts {
				fetching.Wait()
			}
			job.Run(ctx, ctx)
		})
	}
	fetching.Wait()
	others.Wait()
}

// steppedLeader is a program that is the daemon without its timers. Its arguments are a database and a config.
// Each line of its input is a time for a pass, or "scrape". It answers with a line when that is done.
func steppedLeader() {
	ctx := context.Background()
	clock := NewClock(liveStart)
	l := ledger.New(testenv.Must(store.Open(ctx, os.Args[1], store.Options{})), clock.Now)
	collectForFleet(ctx, l)
	jobs := leaderJobs(ctx, l, os.Args[2])
	page := metrics.Handler(leaderName, status.NewMonitor(l).StatusWithCosts, warnings)
	for orders := bufio.NewScanner(os.Stdin); orders.Scan(); fmt.Println("done") {
		if orders.Text() == "scrape" {
			page.ServeHTTP(unreadResponse{httptest.NewRecorder()}, httptest.NewRequest(http.MethodGet, "/metrics", nil))
			continue
		}
		clock.Set(At(orders.Text()))
		runPass(ctx, jobs)
	}
}

// unreadResponse keeps no body, which would count as the daemon's memory.
type unreadResponse struct{ http.ResponseWriter }

func (unreadResponse) Write(text []byte) (int, error) { return len(text), nil }

// leaderProcess is a running steppedLeader.
type leaderProcess struct {
	b       *testing.B
	cmd     *exec.Cmd
	orders  io.Writer
	answers *bufio.Scanner
}

// startLeader fails the benchmark if the leader logs an error.
func startLeader(b *testing.B, location, config string) leaderProcess {
	cmd := exec.Command("stepped-leader", location, config)
	orders := testenv.Must(cmd.StdinPipe())
	answers := bufio.NewScanner(testenv.Must(cmd.StdoutPipe()))
	var logged strings.Builder
	cmd.Stderr = &logged
	testenv.Check(b, cmd.Start())
	b.Cleanup(func() {
		testenv.Check(b, orders.Close())
		if err := cmd.Wait(); err != nil || strings.Contains(logged.String(), "level=ERROR") {
			b.Errorf("the leader ended with %v, and logged: %.2000s", err, &logged)
		}
	})
	return leaderProcess{b: b, cmd: cmd, orders: orders, answers: answers}
}

func (p leaderProcess) do(order string) {
	testenv.Must(fmt.Fprintln(p.orders, order))
	if !p.answers.Scan() {
		p.b.Fatal("the leader has ended")
	}
}

func (p leaderProcess) pass(now civil.Instant) { p.do(now.String()) }

func (p leaderProcess) peakMiB() float64 { return residentPeakMiB(&testenv.Process{Cmd: p.cmd}) }
