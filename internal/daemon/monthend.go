package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ingest"
	"poolmeter/meter"
)

// Author signs the invoices that the daemon closes.
const Author = "poolmeter"

const (
	// monthEndIntervalSeconds is how often the months are looked at, unless a step has failed.
	monthEndIntervalSeconds = 10 * civil.Minute
	// factsAfterMonthSeconds is how far past its end a month can depend on facts.
	// A run that is under way as the month ends is judged by facts from the next day.
	factsAfterMonthSeconds = 26 * civil.Hour
)

// MonthEnd says how months end without a person.
type MonthEnd struct {
	// CloseAfterSeconds is how long after its end a month is closed. Nil leaves closing to people.
	CloseAfterSeconds *int64
	// TolerancePercent is how much of a month may be unmeasured or unbilled. Nil is the default.
	TolerancePercent *catalog.Decimal
	Outbox           Outbox // nil for no exports
}

func (m MonthEnd) tolerancePercent() catalog.Decimal {
	if m.TolerancePercent == nil {
		return fleet.DefaultTolerancePercent
	}
	return *m.TolerancePercent
}

// errInDoubt holds a month up until a person acts, or late facts arrive.
var errInDoubt = errors.New("its facts are in doubt")

// monthEnder closes the months that are due, exports their invoices, and records what holds either up.
// It also hands the statements that are final to the outbox.
type monthEnder struct {
	*LeaderJobs
	finishedInterval civil.Instant   // the start of the last interval in which no step failed
	recordedHoldups  *[]fleet.Holdup // nil until this leader has recorded them
}

func (j *LeaderJobs) monthEndJob() Job {
	ender := &monthEnder{LeaderJobs: j}
	return Job{
		Name: "month end",
		Run: func(ctx, timeSlice context.Context) {
			err := ender.run(ctx, timeSlice)
			logFailure(ctx, j.log, "month end", err)
		},
	}
}

func (m *monthEnder) run(ctx, timeSlice context.Context) error {
	interval := m.ledger.Now().Floor(monthEndIntervalSeconds)
	if interval == m.finishedInterval {
		return nil
	}
	inDoubt, closeHoldups, closeErr := m.closeDueMonths(ctx, timeSlice)
	exportHoldups, exportErr := m.exportInvoices(ctx, timeSlice)
	// A failure here must not keep the holdups from being recorded. The next interval tries again.
	logFailure(ctx, m.log, "posting statements", billing.PostFinalStatements(ctx, m.ledger))
	err := errors.Join(closeErr, exportErr)
	if err != nil || timeSlice.Err() != nil {
		return err // The holdups are not all known.
	}
	failed := slices.Concat(closeHoldups, exportHoldups)
	if err := m.recordHoldups(ctx, slices.Concat(inDoubt, failed)); err != nil {
		return err
	}
	if len(failed) == 0 {
		m.finishedInterval = interval
	}
	return nil
}

// recordHoldups stores the holdups if they have changed. Each then becomes a condition.
func (m *monthEnder) recordHoldups(ctx context.Context, holdups []fleet.Holdup) error {
	if m.recordedHoldups != nil && slices.Equal(holdups, *m.recordedHoldups) {
		return nil
	}
	if err := billing.SetHoldups(ctx, m.ledger, holdups); err != nil {
		return err
	}
	m.recordedHoldups = &holdups
	return nil
}

// closeDueMonths returns a holdup for each month that it would not close, and for each that it could not.
func (m *monthEnder) closeDueMonths(ctx, timeSlice context.Context) (inDoubt, failed []fleet.Holdup, err error) {
	if m.settings.CloseAfterSeconds == nil {
		return nil, nil, nil
	}
	// The months that were found before an error are closed all the same.
	dueMonths, listErr := billing.DueMonths(ctx, m.ledger, *m.settings.CloseAfterSeconds)
	if errors.Is(listErr, billing.ErrClockInDoubt) {
		// What was held up still is. Without this, people would be told that it has ended.
		failed, err = billing.CloseHoldups(ctx, m.ledger)
		return nil, failed, err
	}
	for _, due := range dueMonths {
		if timeSlice.Err() != nil {
			break
		}
		err := m.closeMonth(ctx, due)
		if errors.Is(err, ledger.ErrFenced) {
			return nil, nil, err
		}
		if err == nil {
			continue
		}
		holdup := fleet.Holdup{Account: due.Account.Text, Month: due.Month, Step: fleet.CloseStep, Cause: err.Error()}
		if errors.Is(err, errInDoubt) {
			inDoubt = append(inDoubt, holdup)
		} else {
			failed = append(failed, holdup)
		}
	}
	return inDoubt, failed, listErr
}

func (m *monthEnder) closeMonth(ctx context.Context, due billing.DueMonth) error {
	for _, source := range m.settings.Sources {
		if err := m.checkCaughtUp(ctx, source, due); err != nil {
			return err
		}
	}
	doubts, err := billing.Doubts(ctx, m.ledger, due.Month, due.Account.Text)
	if err != nil {
		return err
	}
	if len(doubts) > 0 {
		return fmt.Errorf("%w, so mend them or close it by hand: %s", errInDoubt, doubts[0].Message)
	}
	request := billing.CloseRequest{Month: due.Month, Account: due.Account.Text, Author: Author, Force: true}
	issued, _, err := billing.Close(ctx, m.ledger, request)
	if err != nil || len(issued) == 0 {
		return err
	}
	m.log.Info("closed", "account", due.Account.Text, "month", due.Month.String(),
		"number", issued[0].Number, "total", issued[0].Total.String())
	return nil
}

// checkCaughtUp fails if a source has yet to deliver facts that the month depends on.
func (m *monthEnder) checkCaughtUp(ctx context.Context, source *meter.Source, due billing.DueMonth) error {
	// Half of the wait at most, which leaves the other half for the facts to arrive.
	neededUntil := due.End.Add(min(*m.settings.CloseAfterSeconds/2, factsAfterMonthSeconds))
	coversAPool := slices.ContainsFunc(due.Pools, source.CoversPool)
	for _, kind := range source.Kinds() {
		cursor, err := ingest.Resume(ctx, m.ledger, source, kind)
		if err != nil {
			return err
		}
		concernsAccount := coversAPool || kind == meter.Scans
		// A source that sends by itself is waited for only once it has begun to.
		hasBegun := source.Poller != nil || cursor.From != civil.Never
		if concernsAccount && hasBegun && cursor.To < neededUntil {
			return fmt.Errorf("source %s has not caught up: its feed %q is fetched only until %s; "+
				"wait for it, mend it, or close the month by hand",
				catalog.Quote(source.Name.Text), kind, cursor.To)
		}
	}
	return nil
}
