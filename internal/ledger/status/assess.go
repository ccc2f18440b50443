package status

import (
	"errors"
	"fmt"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/ledger"
	"poolmeter/internal/ledger/billing"
	"poolmeter/internal/ledger/ratecache"
	"poolmeter/internal/store"
	"poolmeter/rating/advisor"
	"poolmeter/rating/invoice"
	"poolmeter/rating/pricing"
)

// Evidence gathers the status of all pools, and what the daemon has recorded of them. It has no review.
func Evidence(tx *ledger.Tx) (*fleet.Evidence, error) {
	status, err := OfPools(tx, tx.History.Pools())
	if err != nil {
		return nil, err
	}
	records, err := tx.Store.Conditions()
	if err != nil {
		return nil, err
	}
	return &fleet.Evidence{Status: status, History: tx.History, Records: records, Watched: status.DaemonAtWork()}, nil
}

// withConditions returns the status of all pools, with what needs attention. It leaves the review to a daemon that is
// at work, and so shows the same list at little cost.
func withConditions(tx *ledger.Tx) (*fleet.Status, error) {
	evidence, err := Evidence(tx)
	if err != nil {
		return nil, err
	}
	if !evidence.Watched {
		evidence.Review, err = Review(tx, evidence.Holdups)
		if err != nil {
			return nil, err
		}
	}
	evidence.Conditions = fleet.Standing(fleet.Assess(evidence))
	return evidence.Status, nil
}

// Review goes through the costs of the last weeks. It rates what is not stored, so it is right while rating fails.
func Review(tx *ledger.Tx, holdups []fleet.Holdup) (*fleet.Review, error) {
	tolerancePercent, err := tx.Store.TolerancePercent()
	if err != nil {
		return nil, err
	}
	r := reviewer{tx: tx, costs: ratecache.NewReader(tx), holdups: holdups}
	r.review = &fleet.Review{Pools: map[catalog.Key]fleet.PoolPast{}, TolerancePercent: tolerancePercent}
	r.review.Teams = invoice.NewTeamForecasts(tx.History, tx.Now)
	for _, key := range tx.History.Accounts() {
		err := r.addAccount(key)
		if store.IsDamage(err) {
			r.review.Broken = errors.Join(r.review.Broken, damagedAccount(tx, key, err))
		} else if err != nil {
			return nil, err
		}
	}
	return r.review, nil
}

// packageBalances leaves out an account whose data is damaged, which a condition reports.
func packageBalances(tx *ledger.Tx) ([]pricing.Balance, error) {
	costs := ratecache.NewReader(tx)
	var all []pricing.Balance
	for _, key := range tx.History.Accounts() {
		balances, err := pricing.Balances(tx.History, key, costs.Charges, tx.Now)
		if err != nil && !store.IsDamage(err) {
			return nil, err
		}
		all = append(all, balances...)
	}
	return all, nil
}

func damagedAccount(tx *ledger.Tx, key catalog.Key, err error) error {
	return fmt.Errorf("account %s: %w", catalog.Quote(tx.History.Account(key, tx.Now).Name.Text), err)
}

type reviewer struct {
	tx      *ledger.Tx
	costs   *ratecache.Reader
	holdups []fleet.Holdup
	review  *fleet.Review
}

func (r reviewer) addAccount(key catalog.Key) error {
	for _, pool := range r.tx.History.PoolsOf(key) {
		phase := pool.At(r.tx.Now)
		if phase == nil || phase.Pool.Account != key {
			continue
		}
		past, err := fleet.NewPoolPast(pool, r.tx.Now, r.costs.Periods)
		if err != nil {
			return err
		}
		logged, err := r.tx.JobCoverage(pool, civil.Span{From: r.tx.Now - 7*civil.Day, To: r.tx.Now})
		if err != nil {
			return err
		}
		past.HasJobLog = len(logged) > 0
		past.Advice, err = advisor.CheckFit(&advisor.Records{Now: r.tx.Now, History: r.tx.History, Inputs: r.tx.Inputs}, pool)
		if err != nil {
			return err
		}
		r.review.Pools[pool.Name.Key] = past
	}
	months, err := billing.MonthsToReview(r.tx, r.costs, key, r.holdups)
	if err != nil {
		return err
	}
	r.review.Months = append(r.review.Months, months...)
	balances, err := pricing.Balances(r.tx.History, key, r.costs.Charges, r.tx.Now)
	if err != nil {
		return err
	}
	r.review.Packages = append(r.review.Packages, balances...)
	return r.addForecast(key)
}

func (r reviewer) addForecast(key catalog.Key) error {
	hasBudget := r.tx.History.Account(key, r.tx.Now).Budget != nil
	if !hasBudget && len(r.review.Teams) == 0 {
		return nil
	}
	forecast, err := billing.ForecastCountingTeams(r.tx, r.costs, key, r.review.Teams)
	if err != nil {
		return err
	}
	if hasBudget {
		r.review.Forecasts = append(r.review.Forecasts, forecast)
	}
	return nil
}
