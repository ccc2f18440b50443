package stored

import "math/big"

type (
	minorUnits = *big.Int // of the account's currency, such as cents
	monthText  = string   // such as "2026-03"
	// countedUnits are thousandths of a CU times seconds or, for scans, bytes.
	countedUnits = int64
)

// invoiceDocument is a closed invoice without its detail.
type invoiceDocument struct {
	Version       int            `json:"version"`
	Number        int64          `json:"number"`
	ClosedAt      unixSeconds    `json:"closed_at"`
	ClosedBy      string         `json:"closed_by"`
	Seller        seller         `json:"seller,omitzero"`
	Account       account        `json:"account"`
	Month         monthText      `json:"month"`
	From          unixSeconds    `json:"from"`
	To            unixSeconds    `json:"to"`
	Lines         []line         `json:"lines,omitzero"`
	Taxes         []tax          `json:"taxes,omitzero"`
	Subtotal      minorUnits     `json:"subtotal"`
	Tax           minorUnits     `json:"tax"`
	Total         minorUnits     `json:"total"`
	Chargeback    []queueCharge  `json:"chargeback,omitzero"`
	ItemCharges   []itemCharge   `json:"item_charges,omitzero"`
	Teams         []teamCharge   `json:"teams,omitzero"`
	Coverage      []poolCoverage `json:"coverage,omitzero"`
	UnpricedScans int64          `json:"unpriced_scans,omitzero"`
}

// lineKind is what a line bills.
type lineKind string

const (
	subscriptionLine lineKind = "subscription"
	onDemandLine     lineKind = "on-demand"
	elasticLine      lineKind = "elastic"
	scaleInLine      lineKind = "scale-in"
	scanLine         lineKind = "scan"
	adjustmentLine   lineKind = "adjustment"
	manualLine       lineKind = "manual"
	prepaidLine      lineKind = "prepaid"
	packageLine      lineKind = "package"
	discountLine     lineKind = "discount"
	feeLine          lineKind = "fee"
	usageLine        lineKind = "usage"
)

type line struct {
	Pool       name          `json:"pool,omitzero"`
	PoolUnit   string        `json:"pool_unit,omitzero"`
	Item       item          `json:"item,omitzero"`
	Kind       lineKind      `json:"kind"`
	Quantity   fraction      `json:"quantity,omitzero"`
	UnitPrice  tenBillionths `json:"unit_price,omitzero"`
	Amount     minorUnits    `json:"amount"`
	TaxPercent tenBillionths `json:"tax_percent,omitzero"`
	Adjusts    *adjustment   `json:"adjusts,omitzero"`
	Manual     *manualNote   `json:"manual,omitzero"`
}

type adjustment struct {
	Month   monthText     `json:"month"`
	Rerated minorUnits    `json:"rerated"`
	Billed  minorUnits    `json:"billed"`
	Effects []queueCharge `json:"effects,omitzero"`
	Changes *changes      `json:"changes,omitzero"`
	Reason  string        `json:"reason,omitzero"`
}

type manualNote struct {
	Reason  string      `json:"reason"`
	Author  string      `json:"author"`
	Team    name        `json:"team,omitzero"`
	AddedAt unixSeconds `json:"added_at"`
}

type tax struct {
	Percent tenBillionths `json:"percent"`
	Base    minorUnits    `json:"base"`
	Amount  minorUnits    `json:"amount"`
}

type queueCharge struct {
	Pool               name         `json:"pool,omitzero"`
	Queue              name         `json:"queue,omitzero"`
	UsedMilliCUSeconds int64        `json:"used_millicu_seconds,omitzero"`
	Amount             minorUnits   `json:"amount"`
	Teams              []teamCharge `json:"teams,omitzero"`
}

type teamCharge struct {
	Team   name       `json:"team,omitzero"`
	Amount minorUnits `json:"amount"`
}

type poolCoverage struct {
	Pool                   name   `json:"pool"`
	Unit                   string `json:"unit,omitzero"`
	Minutes                int64  `json:"minutes"`
	MissingMinutes         int64  `json:"missing_minutes"`
	AssumedMinutes         int64  `json:"assumed_minutes"`
	AboveRangeMinutes      int64  `json:"above_range_minutes,omitzero"`
	UnbilledMilliCUSeconds int64  `json:"unbilled_millicu_seconds"`
}

// detailDocument is what lies behind a closed invoice's lines. It is stored apart, since it is large and seldom read.
type detailDocument struct {
	Version int          `json:"version"`
	Lines   []lineDetail `json:"lines,omitzero"`
	Labels  []labelShare `json:"labels,omitzero"`
}

type lineDetail struct {
	Reasons  []reason  `json:"reasons,omitzero"`
	Hours    []hour    `json:"hours,omitzero"`
	Portions []portion `json:"portions,omitzero"`
}

type reason struct {
	From      unixSeconds  `json:"from"`
	To        unixSeconds  `json:"to"`
	Units     countedUnits `json:"units"`
	Assumed   bool         `json:"assumed,omitzero"`
	Boosts    string       `json:"boosts,omitzero"`
	Jobs      int64        `json:"jobs,omitzero"`
	RevisedAt unixSeconds  `json:"revised_at"`
	Revision  int64        `json:"revision"`
}

type hour struct {
	From      unixSeconds   `json:"from"`
	To        unixSeconds   `json:"to"`
	Units     countedUnits  `json:"units"`
	Used      countedUnits  `json:"used,omitzero"`
	ListPrice tenBillionths `json:"list_price,omitzero"`
}
