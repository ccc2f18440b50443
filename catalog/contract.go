package catalog

import (
	"reflect"
	"slices"

	"poolmeter/catalog/civil"
)

// This file has what a contract adds to list prices: a pool's tiers and discounts, and an account's packages and fees.

// MilliCUHours counts thousandths of a CU-hour.
type MilliCUHours int64

// String prints CU-hours with no trailing zeros.
func (h MilliCUHours) String() string { return MilliCU(h).String() }

// Tier is the price of a pool's hourly CU-hours beyond some number in a month.
type Tier struct {
	Above MilliCUHours
	Price Decimal
}

// PriceTerms are a pool's tiers and discounts at some time.
type PriceTerms struct {
	Tiers                       []Tier // from the lowest
	DiscountPercent             Decimal
	SubscriptionDiscountPercent Decimal
}

// Equal reports whether the terms are the same.
func (t PriceTerms) Equal(other PriceTerms) bool {
	return slices.Equal(t.Tiers, other.Tiers) &&
		t.DiscountPercent == other.DiscountPercent &&
		t.SubscriptionDiscountPercent == other.SubscriptionDiscountPercent
}

// None reports whether the terms leave list prices as they are.
func (t PriceTerms) None() bool { return t.Equal(PriceTerms{}) }

// Terms returns the pool's tiers and discounts where no dated price overrides them.
func (p *Pool) Terms() PriceTerms {
	return PriceTerms{
		Tiers:                       p.Tiers,
		DiscountPercent:             p.DiscountPercent,
		SubscriptionDiscountPercent: p.Subscription.DiscountPercent,
	}
}

// Package is CU-hours that are prepaid for each of some monthly cycles.
type Package struct {
	Name    Name
	CUHours MilliCUHours // for each cycle
	Price   Decimal      // of each cycle
	From    civil.Date
	Months  int
	// Pools is empty if all of the account's pools draw from it.
	Pools []Name
}

// Cycle returns the time of a cycle, counted from 0.
func (p *Package) Cycle(index int, zone *civil.Zone) civil.Span {
	return zone.Dates(p.cycleStart(index), p.cycleStart(index+1)-1)
}

// cycleStart is on the same day of the month as From, or else on the month's last.
func (p *Package) cycleStart(index int) civil.Date {
	daysIntoMonth := p.From - p.From.Month().First()
	month := p.From.Month() + civil.Month(index)
	return min(month.First()+daysIntoMonth, month.Last())
}

// Span returns the time of all cycles.
func (p *Package) Span(zone *civil.Zone) civil.Span {
	return zone.Dates(p.From, p.cycleStart(p.Months)-1)
}

// Covers reports whether one of the account's pools draws from the package.
func (p *Package) Covers(pool *Timeline) bool {
	return len(p.Pools) == 0 || slices.ContainsFunc(p.Pools, func(name Name) bool { return pool.KnownAs(name.Key) })
}

// FeeSplit says how a fee is divided among teams.
type FeeSplit string

// The ways to split a fee.
const (
	SplitByCost    FeeSplit = "by-cost"
	SplitEvenly    FeeSplit = "evenly"
	SplitByWeights FeeSplit = "by-weights"
)

// Fee is a fixed amount a month.
type Fee struct {
	Name        Name
	Amount      Decimal
	From, Until civil.Date
	Split       FeeSplit
	Weights     []TeamWeight // by team; only for SplitByWeights
}

// TeamWeight is a team's weight in a fee.
type TeamWeight struct {
	Team   Name
	Weight Decimal
}

func (p Package) name() Name { return p.Name }
func (f Fee) name() Name     { return f.Name }

// FeeSpan returns the time in which an account pays a fee. That ends early if the account leaves the catalog.
func (h *History) FeeSpan(account Key, fee *Fee) civil.Span {
	versions := h.accounts[account]
	newest := versions[len(versions)-1]
	span := newest.account.Zone.Dates(fee.From, fee.Until)
	if removal := h.After(newest.at); removal != nil {
		span.To = min(span.To, removal.At)
	}
	return span
}

// ContractRevised returns the time of the last revision that changed an account's packages or fees.
func (h *History) ContractRevised(account Key) civil.Instant {
	versions := h.accounts[account]
	i := len(versions) - 1
	for i > 0 && sameContract(versions[i-1].account, versions[i].account) {
		i--
	}
	return versions[i].at
}

func sameContract(a, b *Account) bool {
	return reflect.DeepEqual(a.Packages, b.Packages) && reflect.DeepEqual(a.Fees, b.Fees)
}

// HasAccount reports whether any revision has an account.
func (h *History) HasAccount(key Key) bool { return len(h.accounts[key]) > 0 }

// ContractStart returns the start of an account's first package or fee, or civil.Never.
func (a *Account) ContractStart() civil.Instant {
	first := civil.Never
	for _, bought := range a.Packages {
		first = min(first, a.Zone.At(bought.From, 0))
	}
	for _, fee := range a.Fees {
		first = min(first, a.Zone.At(fee.From, 0))
	}
	return first
}

// FirstStep returns the start of an account's first package, fee, tiers or discount, or civil.Never.
func (h *History) FirstStep(key Key) civil.Instant {
	account := h.Account(key, civil.Never)
	first := account.ContractStart()
	if firstTerms, found := h.firstTerms[key]; found {
		return min(first, firstTerms)
	}
	return first
}

// noteTerms brings firstTerms up to date with a pool that an account has at some time.
func (h *History) noteTerms(account Key, pool *Timeline) {
	i := slices.IndexFunc(pool.Phases, func(phase Phase) bool { return !phase.Terms.None() })
	if i < 0 {
		return
	}
	if known, found := h.firstTerms[account]; !found || pool.Phases[i].From < known {
		h.firstTerms[account] = pool.Phases[i].From
	}
}
