package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/notify"
	"poolmeter/internal/daemon"
	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/outbox"
)

func (a *app) notify() *cobra.Command {
	return parent("notify", "Try the notification channels, and send or skip an invoice or a statement",
		a.notifyTest(), a.notifySend(), a.notifySkip(), a.notifySendStatement(), a.notifySkipStatement())
}

func (a *app) notifyTest() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test --config FILE",
		Short: "Send a test message through each channel",
		Long: "Sends a test message through each channel of a config, and exits 1 if one fails.\n" +
			"It needs no database and no daemon, and writes to no buyer.",
		Example: "  poolmeter notify test --config poolmeter.yaml --channel ops",
		Args:    onlyFlags,
	}
	path := configFlag(cmd)
	only := cmd.Flags().String("channel", "", "only the channel with this `name`")
	to := cmd.Flags().String("to", "", "mail this `address`, in place of the channels' own")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := loadConfig(*path)
		if err != nil {
			return err
		}
		channels := slices.DeleteFunc(c.Channels, func(channel *daemon.Channel) bool {
			return *only != "" && channel.Name.Key != catalog.NameOf(*only).Key
		})
		if len(channels) == 0 {
			return errors.New("there is nothing to try: --config must name a file with notifications, " +
				"and --channel one of those")
		}
		return a.testChannels(cmd.Context(), channels, *to)
	}
	return cmd
}

func (a *app) testChannels(ctx context.Context, channels []*daemon.Channel, to string) error {
	var failures error
	for _, channel := range channels {
		name := catalog.Quote(channel.Name.Text)
		test := notice.Notice{
			ID: rand.Text(), Event: notice.Test, Audience: notice.ForChannel, At: a.clock(),
			Text: "This is a test of the channel " + name + ".",
		}
		err := channel.Sender.Send(ctx, notice.Message{Notices: []notice.Notice{test}, Zone: civil.UTC, To: to})
		if errors.Is(err, notify.ErrNoRecipient) {
			err = fmt.Errorf("%w; pass --to", err)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("channel %s: %w", name, err))
			continue
		}
		if _, err := fmt.Fprintf(a.stdout, "Sent a test through %s.\n", name); err != nil {
			return err
		}
	}
	return failures
}

func (a *app) notifySend() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "send NUMBER",
		Short: "Have the daemon send a closed invoice",
		Long: "Has the daemon try at once what waits of a closed invoice, also if it is held after a restore.\n" +
			"If nothing waits, the invoice goes anew to its buyer and to each channel that takes invoices.",
		Example: "  poolmeter notify send 7",
	}
	return a.changingOutbox(cmd, outbox.SendInvoice, "The daemon will send invoice %d. Messages: %d.\n")
}

func (a *app) notifySkip() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "skip NUMBER",
		Short:   "Give up sending a closed invoice",
		Example: "  poolmeter notify skip 7",
	}
	return a.changingOutbox(cmd, outbox.SkipInvoice, "Invoice %d will not be sent. Messages dropped: %d.\n")
}

// outboxChange acts on an invoice's notices, and returns how many there were.
type outboxChange func(ctx context.Context, l *ledger.Ledger, invoiceNumber int64) (int64, error)

// changingOutbox makes cmd take an invoice's number. doneFormat is given that number, and the count of notices.
func (a *app) changingOutbox(cmd *cobra.Command, change outboxChange, doneFormat string) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		number, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return fmt.Errorf("%s is not an invoice's number; poolmeter invoice list has them", catalog.Quote(args[0]))
		}
		l, _, err := a.openCatalog(cmd.Context())
		if err != nil {
			return err
		}
		count, err := change(cmd.Context(), l, number)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(a.stdout, doneFormat, number, count)
		return err
	}
	return cmd
}
