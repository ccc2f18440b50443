package daemon

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/outbox"
)

const (
	// The longest pauses before a channel that is out of order, and a document that was rejected, are tried again.
	maxOutagePauseSeconds    = 10 * civil.Minute
	maxRejectionPauseSeconds = 6 * civil.Hour
	// removeTimeout is how long a job that is cut off may still take to record what it has sent.
	removeTimeout = 5 * time.Second
)

// Channel is one way to tell people.
type Channel struct {
	notice.Channel
	Sender notice.Sender
}

func recordChannels(ctx context.Context, l *ledger.Ledger, channels []*Channel) error {
	plain := make([]notice.Channel, len(channels))
	for i, channel := range channels {
		plain[i] = channel.Channel
	}
	return outbox.SetChannels(ctx, l, plain)
}

// notifier empties one channel's outbox. A notice leaves the outbox after it was sent, so a crash between the two
// repeats a message, and none loses one. The pauses are kept in memory, so that a reload tries again at once.
type notifier struct {
	*Channel
	ledger *ledger.Ledger
	log    *slog.Logger

	hasRun           bool
	lastDigestMinute civil.Instant
	outage           *notice.Failure // nil while the channel works
	// done has the notices that were sent, until the database has taken note of that.
	done []notice.Notice
	// mailed has the statements among those that were sent.
	mailed []notice.TeamMonth
	// failures counts by a notice's ID, so that one document that always fails does not stay first in line.
	failures map[string]int
}

// attempts is how the channel fared in one run.
type attempts struct {
	made bool
	// outage is why the channel is out of order, and flaw why it works only in part.
	outage, flaw error
}

func (j *LeaderJobs) notifyJob(channel *Channel) Job {
	log := j.log.With("channel", channel.Name.Text)
	n := &notifier{Channel: channel, ledger: j.ledger, log: log, failures: map[string]int{}}
	return Job{
		Name: "notifications to " + channel.Name.Text,
		Run:  func(ctx, timeSlice context.Context) { logFailure(ctx, log, "notifying", n.run(ctx, timeSlice)) },
	}
}

func (n *notifier) run(ctx, timeSlice context.Context) error {
	if err := n.removeDone(ctx); err != nil {
		return err
	}
	if n.outage.Pauses(n.ledger.Now(), maxOutagePauseSeconds) {
		return nil
	}
	backlog, err := outbox.Waiting(ctx, n.ledger, n.Name.Key)
	if err != nil {
		return err
	}
	digest := notice.Message{Notices: n.keepWanted(backlog.Conditions), Zone: backlog.Zone}
	documents := n.keepWanted(backlog.Documents)
	if !n.Sender.CarriesFiles() {
		digest.Notices = append(digest.Notices, documents...)
		documents = nil
	}
	var tried attempts
	if err := n.sendDigest(ctx, digest, &tried); err != nil {
		return err
	}
	// Documents are tried even if the digest failed, as they may have other recipients.
	if err := n.sendDocuments(ctx, timeSlice, documents, &tried); err != nil {
		return err
	}
	return errors.Join(n.removeDone(ctx), n.recordHealth(ctx, tried))
}

// keepWanted gives up the notices that were written for an earlier config, and that this one does not want.
func (n *notifier) keepWanted(notices []notice.Notice) []notice.Notice {
	var wanted []notice.Notice
	for _, waiting := range notices {
		if n.Wants(waiting) {
			wanted = append(wanted, waiting)
		} else {
			n.done = append(n.done, waiting)
		}
	}
	return wanted
}

// sendDigest sends at most one message a minute, which keeps within every chat's limit.
func (n *notifier) sendDigest(ctx context.Context, digest notice.Message, tried *attempts) error {
	minute := n.ledger.Now().Floor(civil.Minute)
	if len(digest.Notices) == 0 || minute == n.lastDigestMinute {
		return nil
	}
	if err := outbox.ConfirmLease(ctx, n.ledger); err != nil {
		return err
	}
	n.lastDigestMinute = minute
	n.noteOutcome(digest, n.Sender.Send(ctx, digest), tried)
	return n.removeDone(ctx)
}

func (n *notifier) sendDocuments(ctx, timeSlice context.Context, documents []notice.Notice, tried *attempts) error {
	byFailures := func(a, b notice.Notice) int { return cmp.Compare(n.failures[a.ID], n.failures[b.ID]) }
	slices.SortStableFunc(documents, byFailures)
	for _, waiting := range documents {
		select {
		case <-timeSlice.Done():
			return nil
		default:
		}
		if waiting.Rejection.Pauses(n.ledger.Now(), maxRejectionPauseSeconds) {
			continue
		}
		goOn, err := n.sendDocument(ctx, waiting, tried)
		if err != nil || !goOn {
			return err
		}
	}
	return nil
}

// sendDocument reports whether the channel is fit for the next invoice or statement.
func (n *notifier) sendDocument(ctx context.Context, waiting notice.Notice, tried *attempts) (goOn bool, err error) {
	message, err := n.messageOf(ctx, waiting)
	switch {
	case errors.Is(err, outbox.ErrNotWanted):
		n.done = append(n.done, waiting)
		return true, nil
	case errors.Is(err, notice.ErrRejected):
		return true, n.reject(ctx, waiting, err)
	case err != nil:
		return false, err
	}
	if err := outbox.ConfirmLease(ctx, n.ledger); err != nil {
		return false, err
	}
	sendErr := n.Sender.Send(ctx, message)
	if errors.Is(sendErr, notice.ErrRejected) {
		tried.made = true
		return true, n.reject(ctx, waiting, sendErr)
	}
	if !n.noteOutcome(message, sendErr, tried) {
		n.failures[waiting.ID]++
		return false, nil
	}
	delete(n.failures, waiting.ID)
	return true, n.removeDone(ctx)
}

func (n *notifier) messageOf(ctx context.Context, waiting notice.Notice) (notice.Message, error) {
	if waiting.Event == notice.StatementFinal {
		return billing.StatementMessage(ctx, n.ledger, waiting)
	}
	return outbox.InvoiceMessage(ctx, n.ledger, waiting)
}

func (n *notifier) reject(ctx context.Context, waiting notice.Notice, cause error) error {
	n.log.Warn("a document cannot be sent; it will be tried again", "document", waiting.Text, "err", cause)
	return outbox.Reject(ctx, n.ledger, waiting, cause)
}

// noteOutcome reports whether a message has gone out.
func (n *notifier) noteOutcome(message notice.Message, sendErr error, tried *attempts) bool {
	tried.made = true
	if sendErr != nil && !errors.Is(sendErr, notice.ErrPartlySent) {
		tried.outage = sendErr
		return false
	}
	tried.flaw = cmp.Or(tried.flaw, sendErr)
	n.done = append(n.done, message.Notices...)
	switch {
	case message.Statement != nil:
		n.mailed = append(n.mailed, message.Notices[0].Statement)
		n.log.Info("sent a statement", "team", message.Statement.Team.Text, "month", message.Statement.Month.String())
	case message.Invoice != nil:
		n.log.Info("sent an invoice", "number", message.Invoice.Number, "to", message.Notices[0].Audience)
	default:
		n.log.Info("sent notifications", "count", len(message.Notices))
	}
	return true
}

func (n *notifier) removeDone(ctx context.Context) error {
	if len(n.done) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
	defer cancel()
	if err := outbox.Remove(ctx, n.ledger, n.done, n.mailed); err != nil {
		return err
	}
	n.done = nil
	n.mailed = nil
	return nil
}

// recordHealth returns the channel's fault too, for the log. A first run with nothing to send clears the fault of an
// earlier config.
func (n *notifier) recordHealth(ctx context.Context, tried attempts) error {
	if n.hasRun && !tried.made {
		return nil
	}
	n.hasRun = true
	if tried.outage == nil {
		n.outage = nil
	} else {
		n.outage = n.outage.Again(n.ledger.Now(), tried.outage)
	}
	if tried.flaw != nil {
		n.log.Warn("a recipient is refused", "err", tried.flaw)
	}
	err := outbox.NoteHealth(ctx, n.ledger, n.Name.Key, cmp.Or(tried.outage, tried.flaw))
	return errors.Join(tried.outage, err)
}
