package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger/control"
	"poolmeter/scheduler"
)

// driverTimeout bounds one call, so that a pool's read, write and read-back fit in a minute.
const driverTimeout = 18 * time.Second

// reconciler is one pass of one driver over one pool: it reads the platform, and writes what differs from the plan.
type reconciler struct {
	*LeaderJobs
	control.DrivenPool
	driver     *Driver
	savedState scheduler.Driven
	// unserved says which parts of the pool cannot be set. It shows as an error, but delays no write of the rest.
	unserved string
}

func (j *LeaderJobs) newReconciler(driver *Driver, pool control.DrivenPool) *reconciler {
	return &reconciler{LeaderJobs: j, DrivenPool: pool, driver: driver, savedState: pool.State}
}

func (r *reconciler) run(ctx context.Context) error {
	_, r.State.Hourly = r.driver.Driver.(scheduler.Hourly)
	observed, err := r.observe(ctx)
	if err != nil {
		return r.saveError(ctx, err)
	}
	target, err := r.driver.Target(r.Desired)
	if err != nil {
		return r.saveError(ctx, err)
	}
	if observed.Size != nil {
		r.ActualCU = observed.Size.CU
	}
	r.State.Note = ""
	// The error of a failed write stays until a write succeeds.
	if r.State.Failures == 0 {
		r.State.Error = ""
	}
	r.unserved = scheduler.Brief(observed.Problems())
	return r.moveToTarget(ctx, observed, observed.Reachable(target))
}

func (r *reconciler) reportUnknownDriver(ctx context.Context) error {
	return r.saveError(ctx, fmt.Errorf("the config has no driver named %s", catalog.Quote(r.State.Driver)))
}

// observe reads the platform, and records the pool's real size if the driver can see it.
func (r *reconciler) observe(ctx context.Context) (scheduler.Observed, error) {
	call, cancel := context.WithTimeout(ctx, driverTimeout)
	defer cancel()
	observed, err := r.driver.Observe(call, r.Desired)
	if err != nil || observed.Size == nil {
		return observed, err
	}
	return observed, control.RecordSize(ctx, r.ledger, &r.DrivenPool, *observed.Size, r.settings.Sources)
}

// moveToTarget writes the target, unless the platform has it already or something says to wait.
func (r *reconciler) moveToTarget(ctx context.Context, observed scheduler.Observed, target scheduler.Settings) error {
	current := r.State.See(observed.Settings, target, r.Desired.Now)
	differences := scheduler.Differences(current, target)
	resize := r.newResize(differences)
	// Where nothing can be read back, a write that seemed to fail may have changed anything.
	currentIsCertain := observed.Settings != nil || r.State.Open() == ""
	switch {
	case r.State.Paused != "":
		// Only a person can resume it.
	case len(differences) == 0 && currentIsCertain:
		return r.confirmTarget(ctx, target, resize)
	case r.driver.DryRun:
		r.State.Note = "dry run; it would write " + resize.Change
	case observed.Busy != "":
		r.State.Note = "waiting: " + observed.Busy
	case r.retryIsDue():
		return r.write(ctx, scheduler.Intent{Desired: r.Desired, Observed: current, Target: target}, resize)
	}
	return r.saveState(ctx)
}

// newResize returns the entry that this pass would add to the pool's history, still without a result.
func (r *reconciler) newResize(differences []string) *scheduler.Resize {
	fromCU := r.ActualCU.Floor()
	if r.State.PlannedCU != nil {
		fromCU = *r.State.PlannedCU
	}
	return &scheduler.Resize{
		Key:    rand.Text(),
		At:     r.Desired.Now,
		FromCU: fromCU,
		ToCU:   r.Desired.PlannedCU,
		Why:    r.Desired.Why,
		Change: scheduler.Brief(differences),
	}
}

func (r *reconciler) retryIsDue() bool {
	now := r.Desired.Now
	setByWrongClock := r.State.RetryAt > now+civil.Hour
	return now >= r.State.RetryAt || setByWrongClock
}

// confirmTarget records that the platform has the target, with the resize that this completes, if any.
func (r *reconciler) confirmTarget(ctx context.Context, target scheduler.Settings, resize *scheduler.Resize) error {
	openWriteKey := r.State.Open()
	plannedSizeChanged := r.State.PlannedCU != nil && resize.FromCU != resize.ToCU
	completesOpenWrite := r.State.Confirm(target, r.Desired.PlannedCU, r.Desired.Now)
	switch {
	case completesOpenWrite:
		resize.Key = openWriteKey
		resize.Result = scheduler.Applied
	case plannedSizeChanged:
		resize.Result = scheduler.NothingToDo
	default:
		return r.saveState(ctx)
	}
	return r.saveWithResize(ctx, resize)
}

// write records its intent first. That fails once the lease is lost, so a former leader writes nothing.
func (r *reconciler) write(ctx context.Context, intent scheduler.Intent, resize *scheduler.Resize) error {
	if err := r.saveIntent(ctx, &intent, resize); err != nil {
		return err
	}
	observed, err := r.writeAndReadBack(ctx, intent)
	if err != nil {
		return r.saveFailedWrite(ctx, resize, err)
	}
	remaining := scheduler.Differences(observed.Settings, intent.Target)
	switch {
	case observed.Settings == nil:
		resize.Result = scheduler.Accepted
	case len(remaining) == 0:
		resize.Result = scheduler.Applied
	case observed.Busy != "":
		r.State.Note = "waiting: " + observed.Busy
		return r.saveState(ctx)
	default:
		cause := errors.New("read back, the write has not taken effect: " + scheduler.Brief(remaining))
		return r.saveFailedWrite(ctx, resize, cause)
	}
	r.State.Confirm(intent.Target, intent.PlannedCU, intent.Now)
	r.log.Info("driver wrote", "pool", r.State.Pool, "change", resize.Change, "why", resize.Why)
	return r.saveWithResize(ctx, resize)
}

// saveIntent gives the write its key. A retry gets the key and the reason of the first attempt.
func (r *reconciler) saveIntent(ctx context.Context, intent *scheduler.Intent, resize *scheduler.Resize) error {
	switch {
	case r.State.Resumed:
		resize.Why = "resumed after a change from outside"
	case resize.FromCU == resize.ToCU && r.State.PlannedCU != nil:
		resize.Why = "a new allocation"
	}
	attempt := scheduler.Unconfirmed{Key: resize.Key, Why: resize.Why, Target: intent.Target, At: intent.Now}
	firstAttempt := r.State.Intend(attempt)
	intent.Key = firstAttempt.Key
	intent.Why = firstAttempt.Why
	resize.Key = firstAttempt.Key
	resize.Result = scheduler.Requested
	return r.saveWithResize(ctx, resize)
}

func (r *reconciler) writeAndReadBack(ctx context.Context, intent scheduler.Intent) (scheduler.Observed, error) {
	call, cancel := context.WithTimeout(ctx, driverTimeout)
	defer cancel()
	if err := r.driver.Write(call, intent); err != nil {
		return scheduler.Observed{}, err
	}
	return r.observe(ctx)
}

// saveFailedWrite records a failure that delays the next attempt, and returns it.
func (r *reconciler) saveFailedWrite(ctx context.Context, resize *scheduler.Resize, cause error) error {
	r.State.Fail(cause, r.Desired.Now)
	resize.Result = "failed: " + cause.Error()
	return errors.Join(cause, r.saveWithResize(ctx, resize))
}

// saveError records a failure that came before any write, and returns it.
func (r *reconciler) saveError(ctx context.Context, cause error) error {
	r.State.Error = cause.Error()
	return errors.Join(cause, r.saveState(ctx))
}

// saveState stores the state if it has changed.
func (r *reconciler) saveState(ctx context.Context) error {
	r.State.Error = cmp.Or(r.State.Error, r.unserved)
	if reflect.DeepEqual(r.State, r.savedState) {
		return nil
	}
	return r.saveWithResize(ctx, nil)
}

// saveWithResize stores the state and, unless it is nil, an entry in the pool's history.
func (r *reconciler) saveWithResize(ctx context.Context, resize *scheduler.Resize) error {
	r.State.Error = cmp.Or(r.State.Error, r.unserved)
	r.logNewObstacles()
	err := control.SaveDriven(ctx, r.ledger, &r.DrivenPool, resize)
	r.savedState = r.State
	r.savedState.Unconfirmed = slices.Clone(r.State.Unconfirmed)
	return err
}

func (r *reconciler) logNewObstacles() {
	if r.State.Paused != "" && r.savedState.Paused == "" {
		r.log.Warn("driver paused until driver resume", "pool", r.State.Pool, "cause", r.State.Paused)
	}
	showsUnserved := r.unserved != "" && r.State.Error == r.unserved
	if showsUnserved && r.savedState.Error != r.unserved {
		r.log.Warn("driver leaves out a part of the pool", "pool", r.State.Pool, "cause", r.unserved)
	}
}
