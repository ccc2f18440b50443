// Package systemd tells a service manager how the daemon is doing. Without one, it does nothing.
package systemd

import (
	"context"
	"log/slog"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
)

func notify(state string, log *slog.Logger) {
	if _, err := daemon.SdNotify(false, state); err != nil {
		log.Warn("cannot notify systemd", "err", err)
	}
}

// Ready ends the start or a reload. The status must be one line.
func Ready(status string, log *slog.Logger) { notify(daemon.SdNotifyReady+"\nSTATUS="+status, log) }

// Reloading starts a reload.
func Reloading(log *slog.Logger) {
	notify(daemon.SdNotifyReloading+"\n"+daemon.SdNotifyMonotonicUsec(), log)
}

// Stopping starts the shutdown.
func Stopping(log *slog.Logger) { notify(daemon.SdNotifyStopping, log) }

// Watchdog keeps systemd from restarting the daemon, as long as stuck names nothing.
func Watchdog(ctx context.Context, stuck func() string, log *slog.Logger) error {
	timeout, err := daemon.SdWatchdogEnabled(false)
	if timeout == 0 {
		return err
	}
	ticker := time.NewTicker(timeout / 3)
	defer ticker.Stop()
	for {
		if loop := stuck(); loop == "" {
			notify(daemon.SdNotifyWatchdog, log)
		} else {
			log.Error("a loop is stuck, so the watchdog is left to restart the daemon", "loop", loop)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}
