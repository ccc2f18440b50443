package systemd

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"

	"poolmeter/internal/testenv"
)

func TestTheWatchdogIsFedOnlyWhileNothingIsStuck(t *testing.T) {
	dir := testenv.Must(os.MkdirTemp("", "notify")) // Shorter than t.TempDir, as a socket's path must be.
	defer os.RemoveAll(dir)
	socket := testenv.Must(net.ListenPacket("unixgram", filepath.Join(dir, "socket")))
	defer socket.Close()
	t.Setenv("NOTIFY_SOCKET", socket.LocalAddr().String())
	t.Setenv("WATCHDOG_USEC", "3000")

	ctx, cancel := context.WithCancel(t.Context())
	log, looks := slog.New(slog.DiscardHandler), 0
	testenv.Check(t, Watchdog(ctx, func() string {
		if looks++; looks <= 2 {
			return ""
		} else if looks == 6 {
			cancel()
		}
		return "rating"
	}, log))
	Stopping(log)

	var got []string
	for buffer := make([]byte, 100); len(got) < 3; {
		n, _, err := socket.ReadFrom(buffer)
		testenv.Check(t, err)
		got = append(got, string(buffer[:n]))
	}
	testenv.Equal(t, "messages", got, []string{"WATCHDOG=1", "WATCHDOG=1", "STOPPING=1"})
}

func TestJournalLinesCarryTheirPriority(t *testing.T) {
	var out bytes.Buffer
	log := slog.New(journalHandler(&out, slog.LevelInfo))
	log.Debug("hidden")
	log.Warn("dropped", "pool", "a\nb")
	testenv.Equal(t, "output", out.String(), "<4>msg=dropped pool=\"a\\nb\"\n")
}
