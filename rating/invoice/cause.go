package invoice

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
)

// FactKind is a kind of fact that can change a closed month. Its values are stored, and users see them.
type FactKind string

// The kinds of fact.
const (
	UsageFacts   FactKind = "usage"
	ReadingFacts FactKind = "readings"
	ScanFacts    FactKind = "scans"
	JobFacts     FactKind = "jobs"
	CatalogFacts FactKind = "catalog"
	StopFacts    FactKind = "stop"
	BoostFacts   FactKind = "boost"
)

// Cause is some facts from one origin that changed after their month had been billed.
type Cause struct {
	// Pool is the zero Name for scans, packages and fees.
	Pool  catalog.Name
	Facts FactKind
	// Origin names the import, source, retraction, revision or person.
	Origin string
	Times  civil.Span
	// Values counts the samples, readings, scans or jobs.
	Values int64
}

// Plus adds more facts of the same kind and origin.
func (c Cause) Plus(more Cause) Cause {
	c.Times = c.Times.Hull(more.Times)
	c.Values += more.Values
	return c
}

func (c Cause) words(zone *civil.Zone) string {
	times := fmt.Sprintf("from %s to %s", zone.Format(c.Times.From), zone.Format(c.Times.To))
	switch {
	case c.Facts == CatalogFacts:
		return fmt.Sprintf("%s changed the catalog %s", c.Origin, times)
	case c.Facts == StopFacts:
		return fmt.Sprintf("%s stopped a run at %s", c.Origin, zone.Format(c.Times.From))
	case c.Facts == BoostFacts:
		return fmt.Sprintf("%s changed the plan %s", c.Origin, times)
	case c.Facts == JobFacts && c.Values == 0:
		return fmt.Sprintf("%s changed which minutes without a job are idle %s", c.Origin, times)
	}
	thing := map[FactKind]string{
		UsageFacts: "usage sample", ReadingFacts: "capacity reading", ScanFacts: "scan", JobFacts: "job",
	}[c.Facts]
	if c.Values != 1 {
		thing += "s"
	}
	if c.Values == 0 { // Those of a damaged hour cannot be counted.
		return fmt.Sprintf("%s changed %s %s", c.Origin, thing, times)
	}
	return fmt.Sprintf("%s changed %d %s %s", c.Origin, c.Values, thing, times)
}

// Quantities is what a pool, or the scans, used and was billed for in a month.
type Quantities struct {
	Used   rating.MilliCUSeconds
	Billed []BilledQuantity
}

// BilledQuantity is the quantity of a line, or a change of it.
type BilledQuantity struct {
	Kind      rating.Kind
	UnitPrice catalog.Decimal
	Quantity  *big.Rat
}

// minus returns the change from earlier quantities. It leaves out what stays the same.
func (q Quantities) minus(earlier Quantities) Quantities {
	change := Quantities{Used: q.Used - earlier.Used, Billed: slices.Clone(q.Billed)}
	for _, was := range earlier.Billed {
		at := slices.IndexFunc(change.Billed, func(is BilledQuantity) bool {
			return is.Kind == was.Kind && is.UnitPrice == was.UnitPrice
		})
		if at < 0 {
			at = len(change.Billed)
			gone := BilledQuantity{Kind: was.Kind, UnitPrice: was.UnitPrice, Quantity: new(big.Rat)}
			change.Billed = append(change.Billed, gone)
		}
		change.Billed[at].Quantity = new(big.Rat).Sub(change.Billed[at].Quantity, was.Quantity)
	}
	change.Billed = slices.DeleteFunc(change.Billed, func(b BilledQuantity) bool { return b.Quantity.Sign() == 0 })
	return change
}

func (q Quantities) changeWords(unit catalog.Unit) []string {
	var words []string
	if q.Used != 0 {
		words = append(words, signedQuantity(q.Used.CUHours())+" "+unit.Hours()+" used")
	}
	for _, billed := range q.Billed {
		words = append(words, fmt.Sprintf("%s %s billed as %s at %s",
			signedQuantity(billed.Quantity), billed.Kind.UnitFor(unit), billed.Kind, billed.UnitPrice))
	}
	return words
}

func signedQuantity(quantity *big.Rat) string {
	text := strings.TrimRight(quantity.FloatString(QuantityPlaces), "0")
	text = strings.TrimSuffix(text, ".")
	if quantity.Sign() > 0 {
		return "+" + text
	}
	return text
}

// Changes says what an adjustment is for.
type Changes struct {
	// Invoice is the number of the invoice that it corrects.
	Invoice int64
	// Was is as the month was last billed, and Now as it is rated again.
	Was, Now Quantities
	Causes   []Cause
}

// Difference returns by what quantities the month has changed.
func (c *Changes) Difference() Quantities { return c.Now.minus(c.Was) }

// maxCausesInWords keeps a sentence readable after a month of late pushes. The data has them all.
const maxCausesInWords = 5

// words says it in a few sentences, with times on the account's clock.
func (c *Changes) words(zone *civil.Zone, pool catalog.Name, unit catalog.Unit, amountChanges bool) string {
	text := fmt.Sprintf("Corrects invoice %d.", c.Invoice)
	var causes []string
	for _, cause := range c.Causes[:min(len(c.Causes), maxCausesInWords)] {
		words := cause.words(zone)
		if cause.Pool.Key != "" && cause.Pool.Key != pool.Key {
			words += " in pool " + catalog.Quote(cause.Pool.Text)
		}
		causes = append(causes, words)
	}
	if more := len(c.Causes) - len(causes); more > 0 {
		causes = append(causes, fmt.Sprintf("and %d more", more))
	}
	if len(causes) > 0 {
		text += " Since it was last billed, " + strings.Join(causes, "; ") + "."
	}
	difference := c.Difference().changeWords(unit)
	if len(difference) == 0 && amountChanges {
		return text + " The quantities are the same, but the discount is not."
	}
	if len(difference) == 0 {
		return text + " The quantities are the same, but others bear them."
	}
	return text + " That makes " + strings.Join(difference, ", ") + "."
}
