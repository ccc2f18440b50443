package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/outbox"
)

func (a *app) notifySendStatement() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "send-statement --team TEAM --month MONTH",
		Short:   "Have the daemon mail a team's final statement",
		Long:    "Has the daemon mail a final statement at once, also if it is held after a restore or was mailed before.",
		Example: "  poolmeter notify send-statement --team bi --month 2026-03",
	}
	return a.changingStatementMail(cmd, billing.SendStatement, "The daemon will send %s. Messages: %d.\n")
}

func (a *app) notifySkipStatement() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "skip-statement --team TEAM --month MONTH",
		Short:   "Give up mailing a team's statement",
		Example: "  poolmeter notify skip-statement --team bi --month 2026-03",
	}
	return a.changingStatementMail(cmd, outbox.SkipStatement, "The daemon will not send %s. Messages dropped: %d.\n")
}

// statementMailChange acts on a statement's notices, and returns how many there were.
type statementMailChange func(ctx context.Context, l *ledger.Ledger, of notice.TeamMonth) (int64, error)

// changingStatementMail makes cmd take a team and a month. doneFormat is given those, and the count of notices.
func (a *app) changingStatementMail(cmd *cobra.Command, change statementMailChange, doneFormat string) *cobra.Command {
	cmd.Args = onlyFlags
	teamText := teamFlag(cmd)
	month := newMonthFlagWithoutDefault(cmd)
	require(cmd, "month")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		team, err := billing.ParseTeam(*teamText)
		if err != nil {
			return err
		}
		l, history, err := a.openCatalog(cmd.Context())
		if err != nil {
			return err
		}
		of := notice.TeamMonth{Team: team, Month: month.in(history.Zone(), a.clock())}
		count, err := change(cmd.Context(), l, of)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(a.stdout, doneFormat, of, count)
		return err
	}
	return cmd
}
