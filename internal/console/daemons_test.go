package console

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/daemon"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/store"
	"poolmeter/internal/testenv"
	"poolmeter/scheduler/webhook"
)

// platform is behind a webhook, and takes at once the size that it is asked for.
type platform struct{ sizeCU atomic.Int64 }

func (p *platform) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var call struct {
		Type      string `json:"type"`
		PlannedCU int64  `json:"planned_cu"`
	}
	if err := json.NewDecoder(request.Body).Decode(&call); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if call.Type == "scale" {
		p.sizeCU.Store(call.PlannedCU)
	}
	_, _ = fmt.Fprintf(w, `{"actual_cu": %d}`, p.sizeCU.Load())
}

func (p *platform) awaitSize(t *testing.T, wantCU int64) {
	t.Helper()
	testenv.Eventually(t, func() error {
		if sizeCU := p.sizeCU.Load(); sizeCU != wantCU {
			return fmt.Errorf("the platform has %d CUs, want %d", sizeCU, wantCU)
		}
		return nil
	})
}

// startDaemon runs a daemon on the rig's database, and returns its console.
func (r *rig) startDaemon(name string, hook webhook.Config) *httptest.Server {
	own := ledgertest.Open(r.t, r.Location, r.Clock, store.Options{Client: name})
	driver := &daemon.Driver{Name: catalog.NameOf("hook"), Driver: testenv.Must(webhook.New(hook, ""))}
	d := daemon.New(own.Ledger, name, &daemon.Settings{Drivers: []*daemon.Driver{driver}}, slog.New(slog.DiscardHandler))
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { d.Run(ctx) })
	d.AwaitFirstElection(time.Minute)
	server := httptest.NewServer(routes(own.Ledger))
	r.t.Cleanup(func() {
		server.Close()
		stop()
		running.Wait()
	})
	return server
}

func TestAJourneyThroughTwoDaemonsReachesThePlatform(t *testing.T) {
	r := emptyRig(t, testenv.Timescale, monday)
	r.MustApply(strings.Replace(yaml, "sizing: plans", "sizing: plans\n    driver: hook", 1), "2026-04-12T16:00:00Z")
	scaled := &platform{}
	scaled.sizeCU.Store(10)
	receiver := httptest.NewServer(scaled)
	t.Cleanup(receiver.Close)
	hook := webhook.Config{URL: receiver.URL, SecretFile: testenv.WriteFile(t, "secret", "0123456789abcdef")}
	leader := r.startDaemon("first", hook)
	follower := r.startDaemon("second", hook)
	scaled.awaitSize(t, 30)

	r.server = leader
	b := r.browse()
	b.press("etl", "Queues", "Add a queue")
	b.typeIn("name", "adhoc", "max_cu", "16")
	b.press("Review the change", "Apply")

	r.server = follower
	b.open("/queues?pool=etl")
	b.want("#queues", "adhoc")
	b.open(href("/plans", "pool", planned))
	b.press("Force stop", "Force stop")
	b.want("[role=status]", "The run is stopped")
	r.Clock.Set(r.Clock.Now() + civil.Minute)
	scaled.awaitSize(t, 10)

	r.server = leader
	b.open(href("/runs", "pool", planned))
	b.want("main", "Force stopped")
}
