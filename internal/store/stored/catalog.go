package stored

import "math/big"

// The units of all documents. A key that is left out has its zero value.
type (
	unixSeconds   = int64
	daysSince1970 = int32
	tenBillionths = int64    // of a price, a percentage or a ratio
	fraction      = *big.Rat // as text, such as "10001/2"
)

// catalogDocument is a revision with every default filled in.
type catalogDocument struct {
	Version   int          `json:"version"`
	Currency  currency     `json:"currency"`
	Timezone  string       `json:"timezone"`
	Seller    seller       `json:"seller,omitzero"`
	Teams     []listedTeam `json:"teams,omitzero"`
	Calendars []calendar   `json:"calendars,omitzero"`
	Accounts  []account    `json:"accounts,omitzero"`
	Pools     []pool       `json:"pools,omitzero"`
}

// name has the key that other tables know it by, since another version of Unicode might fold the text differently.
type name struct {
	Text string `json:"text"`
	Key  string `json:"key,omitzero"` // left out if it is the same as the text
}

type currency struct {
	Code   string `json:"code"`
	Digits int    `json:"digits"`
}

type party struct {
	Name    string   `json:"name,omitzero"`
	TaxID   string   `json:"tax_id,omitzero"`
	Email   string   `json:"email,omitzero"`
	Address []string `json:"address,omitzero"`
}

type seller struct {
	Party   party    `json:"party,omitzero"`
	Payment []string `json:"payment,omitzero"`
	DueDays *int     `json:"due_days,omitzero"`
}

type listedTeam struct {
	Name     name     `json:"name"`
	Budget   fraction `json:"budget,omitzero"`
	Currency currency `json:"currency"`
	Email    string   `json:"email,omitzero"`
}

type account struct {
	Name       name             `json:"name"`
	Currency   currency         `json:"currency"`
	Timezone   string           `json:"timezone"`
	TaxPercent tenBillionths    `json:"tax_percent,omitzero"`
	Budget     fraction         `json:"budget,omitzero"`
	ScanPrice  *tenBillionths   `json:"scan_price,omitzero"`
	Buyer      party            `json:"buyer,omitzero"`
	Packages   []prepaidPackage `json:"packages,omitzero"`
	Fees       []fee            `json:"fees,omitzero"`
}

type pool struct {
	Name            name          `json:"name"`
	Formerly        []name        `json:"formerly,omitzero"`
	AccountKey      string        `json:"account_key"`
	Timezone        string        `json:"timezone"`
	Sizing          string        `json:"sizing"`
	Unit            string        `json:"unit,omitzero"`
	OnDemandPrice   tenBillionths `json:"on_demand_price"`
	Subscription    subscription  `json:"subscription,omitzero"`
	Prices          []datedPrice  `json:"prices,omitzero"`
	Tiers           []tier        `json:"tiers,omitzero"`
	DiscountPercent tenBillionths `json:"discount_percent,omitzero"`
	VendorID        string        `json:"vendor_id,omitzero"`
	HoldSeconds     int64         `json:"hold_seconds"`
	Idle            string        `json:"idle"`
	HeadroomPercent int64         `json:"headroom_percent"`
	HeadroomMinCU   int64         `json:"headroom_min_cu"`
	Queues          []queue       `json:"queues,omitzero"`
	Driver          name          `json:"driver,omitzero"`
	Unmetered       bool          `json:"unmetered,omitzero"`
	Advised         advised       `json:"advised,omitzero"`
	MinCU           int64         `json:"min_cu,omitzero"`
	MaxCU           int64         `json:"max_cu,omitzero"`
	StepCU          int64         `json:"step_cu"`
	Limits          limits        `json:"limits,omitzero"`
	Plans           []plan        `json:"plans,omitzero"`
	Schedules       []schedule    `json:"schedules,omitzero"`
}

type advised struct {
	UsageUntil   daysSince1970 `json:"usage_until"`
	CoverPercent tenBillionths `json:"cover_percent,omitzero"`
}

type subscription struct {
	CU    int64          `json:"cu"`
	Price tenBillionths  `json:"price"`
	Until *daysSince1970 `json:"until,omitzero"`

	DiscountPercent tenBillionths `json:"discount_percent,omitzero"`
}

type datedPrice struct {
	From         daysSince1970  `json:"from"`
	Until        *daysSince1970 `json:"until,omitzero"`
	OnDemand     *tenBillionths `json:"on_demand,omitzero"`
	Subscription *tenBillionths `json:"subscription,omitzero"`
	SetsTiers    bool           `json:"sets_tiers,omitzero"`
	Tiers        []tier         `json:"tiers,omitzero"`

	DiscountPercent             *tenBillionths `json:"discount_percent,omitzero"`
	SubscriptionDiscountPercent *tenBillionths `json:"subscription_discount_percent,omitzero"`
}

type limits struct {
	ElasticCU    int64         `json:"elastic_cu"`
	ElasticRatio tenBillionths `json:"elastic_ratio"`
	Plans        int           `json:"plans"`
	Schedules    int           `json:"schedules"`
}

type plan struct {
	Name      name  `json:"name"`
	ElasticCU int64 `json:"elastic_cu"`
}

type schedule struct {
	Name     name            `json:"name"`
	Plan     name            `json:"plan"`
	From     daysSince1970   `json:"from"`
	Until    *daysSince1970  `json:"until,omitzero"`
	Period   period          `json:"period"`
	Weekdays uint8           `json:"weekdays"` // a bit each, Sunday's the lowest
	Except   []daysSince1970 `json:"except,omitzero"`
	Disabled bool            `json:"disabled,omitzero"`

	ExceptCalendars []name `json:"except_calendars,omitzero"`
}

// period counts from the midnight before its start, so one that wraps ends after 1440.
type period struct {
	StartMinute int `json:"start_minute"`
	EndMinute   int `json:"end_minute"`
}

type queue struct {
	Name     name          `json:"name"`
	Formerly []name        `json:"formerly,omitzero"`
	Team     name          `json:"team,omitzero"`
	Purpose  string        `json:"purpose"`
	Default  policy        `json:"default"`
	Policies []timedPolicy `json:"policies,omitzero"`
	Type     string        `json:"type,omitzero"`
	Engine   string        `json:"engine,omitzero"`
	Owner    string        `json:"owner,omitzero"`
	Project  string        `json:"project,omitzero"`
}

type policy struct {
	MinCU    int64  `json:"min_cu,omitzero"`
	MaxCU    *int64 `json:"max_cu,omitzero"`
	Priority int    `json:"priority"`
}

type timedPolicy struct {
	Period          period          `json:"period"`
	Policy          policy          `json:"policy"`
	WeekdaysOff     uint8           `json:"weekdays_off,omitzero"`
	Except          []daysSince1970 `json:"except,omitzero"`
	ExceptCalendars []name          `json:"except_calendars,omitzero"`
}

type calendar struct {
	Name  name            `json:"name"`
	Dates []daysSince1970 `json:"dates,omitzero"`
}
