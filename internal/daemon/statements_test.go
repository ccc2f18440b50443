package daemon_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/daemon"
	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/ledger/billing"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/outbox"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/testenv"
)

// In teamsInTwoZones, "both" has a queue in each account. "quiet" has no costs, and "unlisted" no address.
const teamsInTwoZones = `{currency: USD, timezone: UTC,
  teams: [{name: both, email: both@example.org}, {name: local, email: local@example.org},
          {name: quiet, email: quiet@example.org}],
  accounts: [{name: east, timezone: Asia/Tokyo}, {name: west, timezone: America/Los_Angeles}],
  pools: [{name: e, account: east, sizing: usage, on_demand_price: 1,
           queues: [{name: a, team: both}, {name: b, team: local}, {name: c, team: unlisted}, {name: d, team: quiet}]},
          {name: w, account: west, sizing: usage, on_demand_price: 1, subscription: {cu: 1, price: 10},
           queues: [{name: a, team: both}]}]}`

var marchOfBoth = notice.TeamMonth{Team: catalog.NameOf("both"), Month: Month("2026-03")}

// withMarchInTheEast has no usage in the west yet.
func withMarchInTheEast(t *testing.T, flavor testenv.Flavor, now string) *Fixture {
	f := New(t, flavor, now)
	f.MustApply(teamsInTwoZones, "2026-03-02T00:00:00Z")
	for _, queue := range []string{"a", "b", "c"} {
		importJob(f, "e", queue)
	}
	return f
}

func importJob(f *Fixture, pool, queue string) {
	testenv.Must(f.TryImport(fmt.Sprintf(
		"job_id,pool,queue,start,end,cu\n%[2]s,%[1]s,%[2]s,2026-03-03T00:00:00Z,2026-03-03T01:00:00Z,5", pool, queue)))
}

func closeMarchOf(t *testing.T, f *Fixture, account string) {
	request := billing.CloseRequest{Month: Month("2026-03"), Account: account, Author: "test", Force: true}
	_, _, err := billing.Close(t.Context(), f.Ledger, request)
	testenv.Check(t, err)
}

func forTeams(to *inbox) *daemon.Settings {
	return notifying(&daemon.Channel{Channel: notice.Channel{Name: catalog.NameOf("mail"), Statements: true}, Sender: to})
}

func (i *inbox) statements() []string {
	var described []string
	for _, message := range i.messages {
		if s := message.Statement; s != nil {
			described = append(described, fmt.Sprint(s.Status(), " ", s.Totals()[0].Amount, " to ", message.To))
		}
	}
	return described
}

func TestStatementIsMailedOnceWhenTheTeamsLastAccountCloses(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchInTheEast(t, flavor, "2026-03-31T20:00:00Z")
		mail := &inbox{}
		// Each pass is a new leader, as after a crash.
		work := func() { lead(t, f, forTeams(mail))(2) }
		work()
		closeMarchOf(t, f, "east")
		work()
		testenv.Equal(t, "while March runs in the west", mail.statements(), nil)

		f.Clock.Set(At("2026-04-01T09:00:00Z"))
		work()
		testenv.Equal(t, "while the west is open", mail.statements(), []string{"final 5.00 to local@example.org"})
		_, err := billing.SendStatement(t.Context(), f.Ledger, marchOfBoth)
		testenv.Contains(t, fmt.Sprint(err), "is a draft")

		importJob(f, "w", "a")
		closeMarchOf(t, f, "west")
		work()
		work()
		testenv.Equal(t, "mails", len(mail.messages), 2)
		testenv.Equal(t, "the second's address", mail.messages[1].To, "both@example.org")
		testenv.Equal(t, "the second's accounts", len(mail.messages[1].Statement.Accounts), 2)
	})
}

func TestStatementIsMailedOnlyIfAChannelAskedAtClose(t *testing.T) {
	f := withMarchInTheEast(t, testenv.SQLite, "2026-04-10T00:00:00Z")
	mail := &inbox{}
	lead(t, f, notifying(forBuyers("mail", mail)))(1)
	f.MustClose("2026-03")
	work := lead(t, f, forTeams(mail))
	work(2)
	testenv.Equal(t, "after turning it on", mail.statements(), nil)
	testenv.Must(billing.SendStatement(t.Context(), f.Ledger, marchOfBoth))
	work(1)
	testenv.Equal(t, "when asked", mail.statements(), []string{"final 5.00 to both@example.org"})
}

func TestStatementReplacesNoneThatWasNeverMailed(t *testing.T) {
	f := withMarchInTheEast(t, testenv.SQLite, "2026-04-10T00:00:00Z")
	work := lead(t, f, forTeams(&inbox{refuse: func(notice.Message) error { return errors.New("the server is down") }}))
	f.MustClose("2026-03")
	work(2)
	mail := &inbox{}
	lead(t, f, notifying(forBuyers("mail", mail)))(2) // This drops the waiting statements.
	work = lead(t, f, forTeams(mail))
	testenv.Must(billing.SendStatement(t.Context(), f.Ledger, marchOfBoth))
	work(2)
	testenv.Equal(t, "statements", mail.statements(), []string{"final 5.00 to both@example.org"})
	testenv.Equal(t, "replaces one", mail.messages[0].ReplacesEarlier, false)
}

func TestStatementThatIsRefusedGoesToTheMendedAddress(t *testing.T) {
	f := withMarchInTheEast(t, testenv.SQLite, "2026-04-10T00:00:00Z")
	mail := &inbox{refuse: func(message notice.Message) error {
		if message.To == "both@example.org" {
			return fmt.Errorf("%w: no such user", notice.ErrRejected)
		}
		return nil
	}}
	work := lead(t, f, forTeams(mail))
	f.MustClose("2026-03")
	work(3)
	testenv.Contains(t, textsOf("statement-not-sent", statusOf(t, f)), "no such user")
	f.MustApply(strings.Replace(teamsInTwoZones, "both@", "mended@", 1), f.Now().String())
	work(5)
	testenv.Equal(t, "statements", mail.statements(),
		[]string{"final 5.00 to local@example.org", "final 5.00 to mended@example.org"})
}

func TestStatementIsHeldAfterARestore(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		lost := withMarchInTheEast(t, flavor, "2026-04-10T00:00:00Z")
		var backup bytes.Buffer
		testenv.Must(upkeep.Backup(t.Context(), lost.Ledger, &backup))
		f := New(t, flavor, "2026-04-11T00:00:00Z")
		testenv.Must(upkeep.Restore(t.Context(), f.Ledger, &backup))
		testenv.Check(t, billing.ResumeClosing(t.Context(), f.Ledger, 1, "test"))
		mail := &inbox{}
		work := lead(t, f, forTeams(mail))
		f.MustClose("2026-03")
		work(2)
		testenv.Equal(t, "after the restore", mail.statements(), nil)
		testenv.Contains(t, textsOf("statement-not-sent", statusOf(t, f)), `team "local" for 2026-03 is not sent`)

		local := notice.TeamMonth{Team: catalog.NameOf("local"), Month: Month("2026-03")}
		testenv.Must(outbox.SkipStatement(t.Context(), f.Ledger, local))
		testenv.Must(billing.SendStatement(t.Context(), f.Ledger, marchOfBoth))
		work(2)
		testenv.Equal(t, "later", mail.statements(), []string{"final 5.00 to both@example.org"})
		testenv.Equal(t, "unsent", textsOf("statement-not-sent", statusOf(t, f)), "")
	})
}

func TestStatementIsMailedAgainWhenAFurtherAccountBillsTheTeam(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := withMarchInTheEast(t, flavor, "2026-04-02T00:00:00Z")
		mail := &inbox{}
		work := func() { lead(t, f, forTeams(mail))(2) }
		work()
		closeMarchOf(t, f, "east")
		work()
		testenv.Must(outbox.SkipStatement(t.Context(), f.Ledger, marchOfBoth))
		testenv.Must(f.TryImport("job_id,pool,queue,team,start,end,cu\n" +
			"1,w,a,local,2026-03-03T00:00:00Z,2026-03-03T01:00:00Z,5\n" +
			"2,w,a,both,2026-03-04T00:00:00Z,2026-03-04T01:00:00Z,5"))
		closeMarchOf(t, f, "west")
		work()
		work()
		var got []string
		for _, message := range mail.messages {
			got = append(got, fmt.Sprint(message.To, " ", len(message.Statement.Accounts), " ", message.ReplacesEarlier))
		}
		testenv.Equal(t, "addresses, accounts and whether it replaces one", got,
			[]string{"local@example.org 1 false", "local@example.org 2 true"})
	})
}

func TestStatementThatAnOpenAccountHoldsUpIsACondition(t *testing.T) {
	f := withMarchInTheEast(t, testenv.SQLite, "2026-04-09T00:00:00Z")
	work := func(minutes int) string {
		lead(t, f, forTeams(&inbox{}))(minutes)
		return textsOf("statement-overdue", statusOf(t, f))
	}
	work(1)
	closeMarchOf(t, f, "east")
	testenv.Equal(t, "after 8 days", work(32), "")
	f.Clock.Set(At("2026-04-11T00:00:00Z"))
	testenv.Equal(t, "after 10 days", work(32), `the statement of team "both" for 2026-03 has not been mailed; `+
		"close the month in the accounts that it names as open, or skip it")
	closeMarchOf(t, f, "west")
	testenv.Equal(t, "once it is closed", work(45), "")
}
