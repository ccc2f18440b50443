package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"poolmeter/catalog"
	"poolmeter/scheduler"
)

const (
	// writeAttempts allows for pods coming and going, each of which gives the quota a new version.
	writeAttempts = 8

	enforcementTimeout, enforcementPoll = 10 * time.Second, 50 * time.Millisecond
)

var errForeign = errors.New("its ResourceQuota " + quotaName + " was not made by poolmeter for this pool, and is left alone: delete it, or give the queue another namespace")

// share is what a tenant should get, and the quota that it was last seen to have.
type share struct {
	tenant
	want  requests
	quota *corev1.ResourceQuota
}

func (c *Cluster) shares(desired *scheduler.Desired) ([]*share, error) {
	if len(desired.Allocations) == 0 {
		return nil, errors.New("the pool has no queues, so there is no namespace to put a quota on")
	}
	var shares []*share
	for _, allocation := range desired.Allocations {
		t, ok := c.byName[tenantKey{desired.Pool.Key, allocation.Queue.Name.Key}]
		if !ok {
			return nil, fmt.Errorf("queue %s has no namespace: add it under the driver's namespaces in the config, and reload", catalog.Quote(allocation.Queue.Name.Text))
		}
		shares = append(shares, &share{tenant: t, want: c.unit.times(allocation.CU)})
	}
	return shares, nil
}

// readShares is shares with their quotas.
func (c *Cluster) readShares(ctx context.Context, desired *scheduler.Desired) ([]*share, error) {
	shares, err := c.shares(desired)
	if err != nil {
		return nil, err
	}
	return shares, inEach(shares, func(_ int, s *share) error { return c.refresh(ctx, s) })
}

func (c *Cluster) refresh(ctx context.Context, s *share) (err error) {
	s.quota, err = c.api.quota(ctx, s.namespace)
	return err
}

// Target has a quota for each queue.
func (c *Cluster) Target(desired *scheduler.Desired) (scheduler.Settings, error) {
	shares, err := c.shares(desired)
	target := scheduler.Settings{}
	for _, s := range shares {
		target[s.setting()] = s.want.String()
	}
	return target, err
}

// Observe reads the quotas. It gives no size, since a quota is a limit and says nothing of the nodes.
func (c *Cluster) Observe(ctx context.Context, desired *scheduler.Desired) (scheduler.Observed, error) {
	shares, err := c.readShares(ctx, desired)
	if err != nil {
		return scheduler.Observed{}, err
	}
	settings := scheduler.Settings{}
	for _, s := range shares {
		if s.quota != nil {
			settings[s.setting()] = s.describe(s.quota)
		}
	}
	return scheduler.Observed{Settings: settings}, nil
}

// Write lowers quotas, waits until Kubernetes enforces that, and only then raises or creates the others.
// So they never add up to more than the pool.
func (c *Cluster) Write(ctx context.Context, intent scheduler.Intent) error {
	shares, err := c.readShares(ctx, intent.Desired)
	if err != nil {
		return err
	}
	var growing, others []*share
	for _, s := range shares {
		if err := s.checkUnchanged(intent.Observed); err != nil {
			return fmt.Errorf("%s: %w", s.where(), err)
		}
		if s.grows() {
			growing = append(growing, s)
		} else {
			others = append(others, s)
		}
	}
	put := func(_ int, s *share) error { return c.put(ctx, s, intent.Observed) }
	if err := inEach(others, put); err != nil || len(growing) == 0 {
		return err
	}
	// An earlier attempt may have lowered one that is not enforced yet, so this looks at all of them.
	others = slices.DeleteFunc(others, (*share).enforced)
	if err := inEach(others, func(_ int, s *share) error { return c.awaitEnforced(ctx, s) }); err != nil {
		return err
	}
	return inEach(growing, put)
}

func (s *share) grows() bool {
	if s.quota == nil {
		return true
	}
	hard, complete := requestsIn(s.quota.Spec.Hard)
	return complete && s.want.exceeds(hard)
}

// enforced goes by the status, which admission uses, and to which the controller manager copies the spec.
func (s *share) enforced() bool {
	if s.quota == nil {
		return false
	}
	hard, complete := requestsIn(s.quota.Status.Hard)
	return complete && !hard.exceeds(s.want)
}

// checkUnchanged keeps a write from undoing an edit that the daemon has not seen.
func (s *share) checkUnchanged(observed scheduler.Settings) error {
	switch now := s.describe(s.quota); now {
	case foreign:
		return errForeign
	case observed[s.setting()], s.want.String():
		return nil
	default:
		return fmt.Errorf("its quota was changed to %s meanwhile", cmp.Or(now, "none"))
	}
}

func (c *Cluster) put(ctx context.Context, s *share, observed scheduler.Settings) error {
	for attempt := 1; s.describe(s.quota) != s.want.String(); attempt++ {
		next := cmp.Or(s.quota.DeepCopy(), s.newQuota())
		next.Spec = corev1.ResourceQuotaSpec{Hard: s.want.list()}
		err := c.api.putQuota(ctx, next)
		if overtaken := apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err); !overtaken || attempt == writeAttempts {
			return err
		}
		if err := c.refresh(ctx, s); err != nil {
			return err
		}
		if err := s.checkUnchanged(observed); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) awaitEnforced(ctx context.Context, s *share) error {
	err := wait.PollUntilContextTimeout(ctx, enforcementPoll, enforcementTimeout, true, func(ctx context.Context) (bool, error) {
		err := c.refresh(ctx, s)
		return s.enforced(), err
	})
	if wait.Interrupted(err) {
		return errors.New("kube-controller-manager has not put its lower quota in force, so no other is raised yet")
	}
	return err
}
