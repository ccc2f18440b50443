package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"poolmeter/catalog"
	"poolmeter/exporter/report"
	"poolmeter/internal/console"
	"poolmeter/internal/daemon"
	"poolmeter/internal/demo"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

func (a *app) demo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Bill two months of generated usage, then meter it live",
		Long: "Generates two whole months of history, and this one so far, for two pools.\n" +
			"It has jobs with their users, a prepaid package, and teams with budgets.\n" +
			"It prints last month's invoice, and then runs the daemon on generated usage.\n" +
			"The database is a temporary one, unless --db names an empty one.",
		Args: cobra.NoArgs,
	}
	address := listenFlag(cmd)
	noServe := cmd.Flags().Bool("no-serve", false, "exit after the invoice")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		if *noServe {
			return a.withDemoDatabase(func() error { return a.runDemo(ctx, nil) })
		}
		// Listening comes first, so that an address in use is refused before the wait for the history.
		listener, err := listen(ctx, *address)
		if err != nil {
			return err
		}
		defer listener.Close()
		return a.withDemoDatabase(func() error { return a.runDemo(ctx, listener) })
	}
	return cmd
}

// withDemoDatabase points --db at a temporary database while work runs, unless the user named one.
func (a *app) withDemoDatabase(work func() error) error {
	if a.db != "" {
		return work()
	}
	dir, err := os.MkdirTemp("", "poolmeter-demo-")
	if err != nil {
		return err
	}
	a.db = filepath.Join(dir, "demo.db")
	workErr := work()
	closeErr := a.close()
	return errors.Join(workErr, closeErr, os.RemoveAll(dir))
}

// runDemo generates the history and prints its last invoice. With a listener, it then runs the daemon.
func (a *app) runDemo(ctx context.Context, listener net.Listener) error {
	daemonName := daemon.NewName()
	l, err := a.openEmptyForDemo(ctx, daemonName)
	if err != nil {
		return err
	}
	a.tell("Generating usage for the demo. None of it is real.\n")
	source, lastMonth, err := demo.Load(ctx, l)
	if err != nil {
		return err
	}
	invoices, err := billing.Invoices(ctx, l, billing.InvoiceQuery{Month: lastMonth})
	if err != nil {
		return err
	}
	if err := a.print(report.NewInvoices(invoices)); err != nil {
		return err
	}
	if listener == nil {
		return nil
	}
	if err := a.tellWhatToTry(ctx, l, listener.Addr()); err != nil {
		return err
	}
	demoConfig := &config{Settings: daemon.Settings{Sources: []*meter.Source{source}}}
	s := &service{
		name:       daemonName,
		ledger:     l,
		listener:   listener,
		loadConfig: func() (*config, error) { return demoConfig, nil },
		log:        slog.New(slog.NewTextHandler(a.stderr, nil)),
	}
	return s.run(ctx, demoConfig)
}

func (a *app) openEmptyForDemo(ctx context.Context, daemonName string) (*ledger.Ledger, error) {
	l, err := a.adopt(store.Open(ctx, a.db, store.Options{Create: true, Client: daemonName}))
	if err != nil {
		return nil, err
	}
	empty, err := upkeep.Unused(ctx, l)
	if err != nil {
		return nil, err
	}
	if !empty {
		return nil, fmt.Errorf(
			"the database %s is in use, but the demo needs an empty one; leave out --db for a temporary one",
			store.Redact(a.db))
	}
	return l, nil
}

// tellWhatToTry creates a token and a sign-in link, and shows how to use them.
func (a *app) tellWhatToTry(ctx context.Context, l *ledger.Ledger, address net.Addr) error {
	token, err := auth.CreateToken(ctx, l, catalog.NameOf("demo"), auth.Admin, demo.Author)
	if err != nil {
		return err
	}
	link, err := auth.CreateSignInLink(ctx, l, token)
	if err != nil {
		return err
	}
	program := os.Args[0]
	a.tell("\nThe daemon now meters generated usage every minute. Ctrl-C ends it. In another terminal, try:\n")
	a.tell("  export POOLMETER_DB=%s", store.Redact(a.db))
	a.tell("  %s status", program)
	a.tell("  %s cost --by team,user", program)
	a.tell("  %s invoice forecast", program)
	a.tell("  %s preview --pool warehouse", program)
	a.tell("  %s history --pool nightly", program)
	a.tell("  curl -H 'Authorization: Bearer %s' http://%s/metrics", token, address)
	a.tell("\nOpen the console with this link, which signs in once. After that, sign in with the token above.\n")
	a.tell("  http://%s%s\n\n", address, console.SignInPath(link))
	return nil
}
