// Package catalog describes accounts, pools, queues, prices and schedules: it checks their rules, and says
// what is in force at an instant. Package yamlfile reads and edits the file that they are written in.
package catalog

import (
	"math/big"

	"poolmeter/catalog/civil"
)

// DefaultAccount owns the pools that name no account.
var DefaultAccount = Name{Text: "default", Key: "default"}

// Catalog is one revision of the whole, with every default filled in. It is never changed once read.
type Catalog struct {
	Currency  Currency // of the accounts that name none
	Zone      *civil.Zone
	Seller    Seller
	Teams     []Team
	Calendars []Calendar
	Accounts  []Account
	Pools     []*Pool
}

// Account receives one invoice a month.
type Account struct {
	// Name has the key of the account's first name, which no rename changes.
	Name       Name
	Currency   Currency
	Zone       *civil.Zone
	TaxPercent Decimal
	Budget     *big.Rat // per month; nil without one
	ScanPrice  *Decimal // per GiB; nil without one
	Buyer      Party
	Packages   []Package
	Fees       []Fee
}

// Party is a company as an invoice names it. Any part may be empty.
type Party struct {
	Name, TaxID, Email string
	Address            []string // in lines
}

// Seller issues the invoices.
type Seller struct {
	Party
	Payment []string // how to pay, in lines
	DueDays *int     // after the day of closing; nil without a due date
}

// Sizing says what decides a pool's size.
type Sizing string

// The sizings.
const (
	ByQueues Sizing = "queues"
	ByPlans  Sizing = "plans"
	// ByUsage holds nothing but its subscription, and is billed for what is used above that.
	ByUsage Sizing = "usage"
)

// IdleRule says who bears idle capacity in chargeback.
type IdleRule string

// The idle rules.
const (
	IdleKeep    IdleRule = "keep"
	IdleByUsage IdleRule = "by-usage"
	IdleByMax   IdleRule = "by-max"
)

// Pool is capacity that is paid for.
type Pool struct {
	Name          Name
	Formerly      []Name
	Account       Key
	Zone          *civil.Zone
	Sizing        Sizing
	Unit          Unit
	OnDemandPrice Decimal      // per CU-hour
	Subscription  Subscription // of no CUs if the pool has none
	Prices        []DatedPrice
	Tiers         []Tier
	// DiscountPercent is taken off the hourly lines.
	DiscountPercent Decimal
	// VendorID is what the vendor's bill calls the pool.
	VendorID    string
	HoldSeconds int64
	Idle        IdleRule
	Headroom    Headroom
	Queues      []Queue
	// Driver names an entry of the daemon's config. Without one the pool is only observed.
	Driver Name
	// Unmetered is true if the pool is billed from its plan on purpose, so that it holds up no month.
	Unmetered bool
	Advised   Advised

	// Only for ByQueues. A ByUsage pool may have a MaxCU, which marks what use is plausible, and else has 0.
	MinCU, MaxCU, StepCU CU

	// Only for ByPlans.
	Limits    Limits
	Plans     []Plan
	Schedules []Schedule
}

// Advised notes that a pool follows advice, so that its result can be watched. The zero value says that it does not.
type Advised struct {
	// UsageUntil is the last date that the advice learned from.
	UsageUntil civil.Date
	// CoverPercent is what it promised. It is zero for advice on the subscription alone.
	CoverPercent Decimal
}

// String is empty for the zero value.
func (a Advised) String() string {
	switch {
	case a == Advised{}:
		return ""
	case a.CoverPercent == 0:
		return "from usage until " + a.UsageUntil.String()
	}
	return "to cover " + a.CoverPercent.String() + "%, from usage until " + a.UsageUntil.String()
}

// Subscription is CUs prepaid by the month.
type Subscription struct {
	CU              CU
	Price           Decimal // per CU-month
	Until           civil.Date
	DiscountPercent Decimal
}

// DatedPrice overrides a pool's prices on some dates. A nil price is left as it is.
type DatedPrice struct {
	From, Until                                  civil.Date
	OnDemand, Subscription                       *Decimal
	DiscountPercent, SubscriptionDiscountPercent *Decimal
	// SetsTiers tells an empty list, which ends the tiers, from none.
	SetsTiers bool
	Tiers     []Tier
}

// Headroom is what a queue wants on top of its use: a percentage, but at least MinCU.
type Headroom struct {
	Percent int64
	MinCU   CU
}

// Limits are the vendor's bounds on plans and schedules.
type Limits struct {
	ElasticCU        CU
	ElasticRatio     Decimal
	Plans, Schedules int
}

// Plan is an amount of elastic CUs that schedules can name.
type Plan struct {
	Name      Name
	ElasticCU CU
}

// Purpose is the kind of work that a queue does.
type Purpose string

// The purposes.
const (
	Compute     Purpose = "compute"
	Integration Purpose = "integration"
	Service     Purpose = "service"
	Development Purpose = "development"
	Model       Purpose = "model"
)

// MayUseElastic reports whether such work can run on a plan's elastic CUs.
func (p Purpose) MayUseElastic() bool { return p == Compute || p == Integration }

// Queue is a tenant of a pool.
type Queue struct {
	Name     Name
	Formerly []Name
	Team     Name
	Purpose  Purpose
	Default  Policy
	Policies []TimedPolicy

	// These only describe it.
	Type, Engine, Owner, Project string
}
