package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/prometheus/exporter-toolkit/web"
	"github.com/spf13/cobra"

	"poolmeter/internal/daemon"
	"poolmeter/internal/store"
	"poolmeter/internal/systemd"
)

type serveFlags struct {
	configPath    *string
	address       *string
	webConfigPath *string
	logLevel      choice[string]
}

func (a *app) serve() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon",
		Long: "Samples the sources every minute, moves the pools to their planned size, rates what arrived,\n" +
			"and serves HTTP. After downtime it catches up by itself.\n" +
			"Of several daemons on one database, one does the scheduled work.\n" +
			"SIGHUP reloads the config. On SIGTERM it finishes the work in hand and exits 0.",
		Example: "  poolmeter serve --config poolmeter.yaml",
		Args:    cobra.NoArgs,
	}
	flags := &serveFlags{
		configPath:    configFlag(cmd),
		address:       listenFlag(cmd),
		webConfigPath: cmd.Flags().String("web-config", "", "the `path` of a Prometheus web configuration, for TLS"),
		logLevel:      choice[string]{value: "info", choices: []string{"debug", "info", "warn", "error"}},
	}
	cmd.Flags().Var(&flags.logLevel, "log-level", "the least severe messages to log")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.runService(cmd.Context(), flags) }
	return cmd
}

// runService opens the database last, so that a bad setting leaves no database behind.
func (a *app) runService(ctx context.Context, flags *serveFlags) error {
	var logLevel slog.Level
	if err := logLevel.UnmarshalText([]byte(flags.logLevel.value)); err != nil {
		return err
	}
	firstConfig, err := loadConfig(*flags.configPath)
	if err != nil {
		return err
	}
	if err := web.Validate(*flags.webConfigPath); err != nil {
		return fmt.Errorf("%s: %w", *flags.webConfigPath, err)
	}
	listener, err := listen(ctx, *flags.address)
	if err != nil {
		return err
	}
	defer listener.Close()
	daemonName := daemon.NewName()
	l, err := a.openWith(ctx, store.Options{Create: true, Patient: true, Client: daemonName})
	if err != nil {
		return err
	}
	go keepCollectingForFleet(ctx, l)
	started := time.Now()
	uptime := func() int64 { return int64(time.Since(started) / time.Second) }
	s := &service{
		name:          daemonName,
		ledger:        l.Steadied(uptime),
		listener:      listener,
		webConfigPath: *flags.webConfigPath,
		loadConfig:    func() (*config, error) { return loadConfig(*flags.configPath) },
		log:           slog.New(systemd.LogHandler(a.stderr, logLevel)),
	}
	if err := a.tellHowToSignIn(ctx, s, firstConfig); err != nil {
		s.log.Warn("cannot tell whether anybody can sign in to the console", "err", err)
	}
	return s.run(ctx, firstConfig)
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
