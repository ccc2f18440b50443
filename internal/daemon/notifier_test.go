package daemon_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/daemon"
	"poolmeter/internal/fleet"
	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/control"
	. "poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/ledger/outbox"
	"poolmeter/internal/ledger/upkeep"
	"poolmeter/internal/testenv"
)

// twoBuyers has the accounts a and b, whose invoices get the numbers 1 and 2.
const twoBuyers = `{currency: USD, timezone: UTC,
  accounts: [{name: a, buyer: {email: a@example.org}}, {name: b, buyer: {email: b@example.org}}],
  pools: [{name: p, account: a, sizing: queues, max_cu: 16, on_demand_price: 1, subscription: {cu: 16, price: 10}},
          {name: q, account: b, sizing: queues, max_cu: 16, on_demand_price: 1, subscription: {cu: 16, price: 10}}]}`

var errServerDown = errors.New("the server is down")

// inbox is a channel's far end.
type inbox struct {
	isChat   bool
	refuse   func(notice.Message) error // nil takes all
	attempts int
	messages []notice.Message
}

func (i *inbox) CarriesFiles() bool { return !i.isChat }

func (i *inbox) Send(_ context.Context, message notice.Message) error {
	i.attempts++
	if i.refuse != nil {
		if err := i.refuse(message); err != nil {
			return err
		}
	}
	i.messages = append(i.messages, message)
	return nil
}

// invoices describes the invoices that came with their files.
func (i *inbox) invoices() []string {
	var described []string
	for _, message := range i.messages {
		if message.Invoice != nil {
			described = append(described, fmt.Sprint(message.Invoice.Number, " to ", message.To))
		}
	}
	return described
}

// eventsOf lists what came about one kind of condition.
func (i *inbox) eventsOf(kind fleet.ConditionKind) []notice.Event {
	var events []notice.Event
	for _, message := range i.messages {
		for _, n := range message.Notices {
			if n.Kind == kind {
				events = append(events, n.Event)
			}
		}
	}
	return events
}

func forBuyers(name string, to *inbox) *daemon.Channel {
	return &daemon.Channel{Channel: notice.Channel{Name: catalog.NameOf(name), Buyers: true}, Sender: to}
}

func forConditions(name string, least fleet.Severity, to *inbox) *daemon.Channel {
	return &daemon.Channel{Channel: notice.Channel{Name: catalog.NameOf(name), LeastSeverity: least}, Sender: to}
}

func notifying(channels ...*daemon.Channel) *daemon.Settings {
	return &daemon.Settings{Channels: channels}
}

func openMarch(t *testing.T, flavor testenv.Flavor) *Fixture {
	f := New(t, flavor, "2026-04-10T00:00:00Z")
	f.MustApply(twoBuyers, "2026-03-01T00:00:00Z")
	return f
}

// lead starts one leader, and returns a function that has it work for some minutes.
func lead(t *testing.T, f *Fixture, settings *daemon.Settings) func(minutes int) {
	seen := testenv.Must(control.CurrentLease(t.Context(), f.Ledger))
	lease := testenv.Must(control.TakeLease(t.Context(), f.Ledger, seen, "test"))
	jobs := testenv.Must(daemon.NewLeaderJobs(t.Context(), f.Ledger, *lease, settings, noLog))
	return func(minutes int) {
		for range minutes {
			f.Clock.Set(f.Now() + civil.Minute)
			for _, job := range jobs.All {
				job.Run(t.Context(), t.Context())
			}
		}
	}
}

// textsOf joins the messages of the conditions of one kind.
func textsOf(kind fleet.ConditionKind, current *fleet.Status) string {
	var messages []string
	for _, condition := range current.Conditions {
		if condition.Kind == kind {
			messages = append(messages, condition.Message)
		}
	}
	return strings.Join(messages, "\n")
}

var bothInvoices = []string{"1 to a@example.org", "2 to b@example.org"}

func TestNotifyWaitsOutAnOutageAndTellsOfIt(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := openMarch(t, flavor)
		mail := &inbox{refuse: func(notice.Message) error { return errServerDown }}
		chat := &inbox{isChat: true}
		work := lead(t, f, notifying(forBuyers("mail", mail), forConditions("chat", fleet.Warning, chat)))
		f.MustClose("2026-03")
		work(20)
		testenv.Equal(t, "attempts, at minutes 1, 2, 3, 5, 9 and 17", mail.attempts, 6)
		testenv.Contains(t, textsOf("channel-failing", statusOf(t, f)), `"mail" is failing`)

		mail.refuse = nil
		work(20)
		testenv.Equal(t, "invoices", slices.Sorted(slices.Values(mail.invoices())), bothInvoices)
		testenv.Equal(t, "other mails", len(mail.messages), 2)
		testenv.Equal(t, "in the chat", chat.eventsOf("channel-failing"),
			[]notice.Event{notice.ConditionStarted, notice.ConditionEnded})
	})
}

func TestNotifyGoesOnPastARefusedBuyer(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		f := openMarch(t, flavor)
		mail := &inbox{refuse: func(message notice.Message) error {
			if message.To == "a@example.org" {
				return fmt.Errorf("%w: no such user", notice.ErrRejected)
			}
			return nil
		}}
		work := lead(t, f, notifying(forBuyers("mail", mail)))
		f.MustClose("2026-03")
		work(5)
		testenv.Equal(t, "invoices", mail.invoices(), bothInvoices[1:])
		testenv.Contains(t, textsOf("invoice-not-sent", statusOf(t, f)), "no such user")

		f.MustApply(strings.Replace(twoBuyers, "a@example", "mended@example", 1), f.Now().String())
		testenv.Equal(t, "released", testenv.Must(outbox.SendInvoice(t.Context(), f.Ledger, 1)), 1)
		work(1)
		testenv.Equal(t, "invoices", mail.invoices(), []string{"2 to b@example.org", "1 to mended@example.org"})
		testenv.Equal(t, "unsent", textsOf("invoice-not-sent", statusOf(t, f)), "")
	})
}

func TestNotifyMailsTheBuyerOfARenamedAccount(t *testing.T) {
	f := openMarch(t, testenv.SQLite)
	renamed := strings.NewReplacer("name: a,", "name: acme, formerly: [a],", "account: a,", "account: acme,")
	f.MustApply(renamed.Replace(twoBuyers), f.Now().String())
	mail := &inbox{}
	work := lead(t, f, notifying(forBuyers("mail", mail)))
	f.MustClose("2026-03")
	work(2)
	testenv.Equal(t, "invoices", mail.invoices(), bothInvoices)
}

func TestNotifyGoesOnPastAnInvoiceThatBreaksTheServer(t *testing.T) {
	f := openMarch(t, testenv.SQLite)
	mail := &inbox{refuse: func(message notice.Message) error {
		if message.Invoice.Number == 1 {
			return errServerDown
		}
		return nil
	}}
	work := lead(t, f, notifying(forBuyers("mail", mail)))
	f.MustClose("2026-03")
	work(2)
	testenv.Equal(t, "invoices", mail.invoices(), bothInvoices[1:])
}

func TestNotifySendsNoOldInvoiceUnlessAsked(t *testing.T) {
	f := openMarch(t, testenv.SQLite)
	f.MustClose("2026-03")
	mail := &inbox{}
	work := lead(t, f, notifying(forBuyers("mail", mail)))
	work(1)
	testenv.Equal(t, "after turning it on", mail.invoices(), nil)
	testenv.Must(outbox.SendInvoice(t.Context(), f.Ledger, 2))
	work(2)
	testenv.Equal(t, "when asked", mail.invoices(), bothInvoices[1:])
}

func TestNotifyAfterARestore(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, flavor testenv.Flavor) {
		lost := openMarch(t, flavor)
		mail := &inbox{}
		settings := notifying(forBuyers("mail", mail))
		pass(t, lost, settings)
		lost.MustClose("2026-03") // Its invoices wait in the outbox as the backup is taken.
		var backup bytes.Buffer
		testenv.Must(upkeep.Backup(t.Context(), lost.Ledger, &backup))

		f := New(t, flavor, "2026-05-10T00:00:00Z")
		testenv.Must(upkeep.Restore(t.Context(), f.Ledger, &backup))
		testenv.Check(t, billing.ResumeClosing(t.Context(), f.Ledger, 3, "test"))
		work := lead(t, f, settings)
		f.MustClose("2026-04")
		work(1)
		testenv.Equal(t, "after the restore", mail.invoices(), nil)
		testenv.Contains(t, textsOf("invoice-not-sent", statusOf(t, f)), `invoice 4 for account "b" is not sent`)

		testenv.Must(outbox.SkipInvoice(t.Context(), f.Ledger, 3))
		testenv.Must(outbox.SendInvoice(t.Context(), f.Ledger, 4))
		f.Clock.Set(At("2026-06-10T00:00:00Z"))
		f.MustClose("2026-05")
		work(1)
		testenv.Equal(t, "later", mail.invoices(), []string{"4 to b@example.org", "5 to a@example.org", "6 to b@example.org"})
	})
}

func TestNotifyKeepsWhatWaitsForARemovedChannelForAWeek(t *testing.T) {
	for days, want := range map[civil.Instant][]string{6: bothInvoices, 8: nil} {
		f := openMarch(t, testenv.SQLite)
		mail := &inbox{}
		pass(t, f, notifying(forBuyers("mail", mail)))
		f.MustClose("2026-03")
		pass(t, f, notifying())
		f.Clock.Set(f.Now() + days*24*civil.Hour)
		pass(t, f, notifying(forBuyers("Mail", mail)))
		testenv.Equal(t, "invoices", mail.invoices(), want)
	}
}

func TestNotifyStopsMailingBuyersOnceThatIsTurnedOff(t *testing.T) {
	f := openMarch(t, testenv.SQLite)
	mail := &inbox{}
	pass(t, f, notifying(forBuyers("mail", mail)))
	f.MustClose("2026-03")
	pass(t, f, notifying(forConditions("mail", fleet.Critical, mail)))
	testenv.Equal(t, "invoices", mail.invoices(), nil)
}

func TestNotifyMakesOneMessageOfABurst(t *testing.T) {
	f := openMarch(t, testenv.SQLite)
	chat := &inbox{isChat: true}
	pager := &inbox{isChat: true}
	settings := notifying(forConditions("chat", fleet.Warning, chat), forConditions("pager", fleet.Critical, pager))
	work := lead(t, f, settings)
	var changes fleet.Changes
	for i := range 1000 {
		subject := fleet.Subject{Pool: catalog.NameOf(fmt.Sprint("pool ", i))}
		changes.Started = append(changes.Started, fleet.Condition{Kind: "usage-missing", Subject: subject, Since: f.Now()})
	}
	testenv.Check(t, f.Update(t.Context(), func(tx *ledger.Tx) error { return outbox.AddConditions(tx, changes) }))
	work(1)
	testenv.Equal(t, "messages", len(chat.messages), 1)
	testenv.Equal(t, "conditions", len(chat.eventsOf("usage-missing")), 1000)
	testenv.Equal(t, "below the channel's severity", len(pager.messages), 0)
}

func TestNotifyTellsANewChannelWhatStands(t *testing.T) {
	f := New(t, testenv.SQLite, "2026-04-10T00:00:00Z")
	lead(t, f, notifying())(2)
	chat := &inbox{isChat: true}
	for range 2 {
		lead(t, f, notifying(forConditions("chat", fleet.Warning, chat)))(1)
	}
	testenv.Equal(t, "events", chat.eventsOf("no-catalog"), []notice.Event{notice.ConditionStarted})
}
