package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"poolmeter/exporter/metrics"
	"poolmeter/internal/api"
	"poolmeter/internal/daemon"
	"poolmeter/internal/ledger"
)

func (a *app) serve() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon",
		Long: "Samples the sources every minute, moves the pools to their planned size, rates what arrived, and serves /metrics.\n" +
			"After downtime it catches up by itself. On SIGTERM it finishes the work in hand and exits 0.",
		Example: "  poolmeter serve --config poolmeter.yaml",
		Args:    cobra.NoArgs,
	}
	path, address := configFlag(cmd), listenFlag(cmd)
	level := choice[string]{"info", []string{"debug", "info", "warn", "error"}}
	cmd.Flags().Var(&level, "log-level", "the least severe messages to log")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := loadConfig(*path)
		if err != nil {
			return err
		}
		var least slog.Level
		if err := least.UnmarshalText([]byte(level.value)); err != nil {
			return err
		}
		listener, err := listen(cmd.Context(), *address)
		if err != nil {
			return err
		}
		defer listener.Close()
		l, err := a.create(cmd.Context())
		if err != nil {
			return err
		}
		return runDaemon(cmd.Context(), l, c, listener, slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: least})))
	}
	return cmd
}

func configFlag(cmd *cobra.Command) *string {
	path := cmd.Flags().String("config", "", "the `path` of the daemon's settings (default $POOLMETER_CONFIG)")
	*path = os.Getenv("POOLMETER_CONFIG")
	return path
}

func listenFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("listen", "127.0.0.1:9747", "the `address` to serve HTTP on")
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; --listen sets another address", err)
	}
	return listener, nil
}

// runDaemon serves and meters until ctx ends.
func runDaemon(ctx context.Context, l *ledger.Ledger, c *config, listener net.Listener, log *slog.Logger) error {
	routes := api.Server{Ledger: l, Metrics: metrics.Handler(l.Status, log), Log: log}
	server := &http.Server{
		Handler: routes.Handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	log.Info("serving", "address", listener.Addr().String(), "version", version, "sources", len(c.sources))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return (&daemon.Daemon{Ledger: l, Sources: c.sources, Log: log}).Run(ctx) })
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		log.Warn("some requests were cut off", "err", err)
	}
	err := group.Wait()
	log.Info("stopped")
	return err
}
