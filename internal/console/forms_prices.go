package console

import (
	"cmp"
	"fmt"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
)

func discountField(key, label string) *field { return optionalNumber(key, label, "%", "") }

// noTiers is what to type for an empty list of tiers, by which a dated price suspends them.
const noTiers = "none"

func (e *poolEdit) tiersField() *field {
	return &field{
		Key: "tiers", Label: "Tiers", Kind: linesField, Optional: true, write: tiersValue, show: tiersInput,
		plainPair: plainTier,
		Hint: "One a line, from the lowest. \"10000: 0.05\" prices a month's " + e.pool.Unit.String() +
			"-hours beyond 10,000 at 0.05.",
	}
}

func tiersValue(typed string) yamlfile.Value {
	if strings.EqualFold(typed, noTiers) {
		return yamlfile.Texts()
	}
	var tiers []yamlfile.Value
	for _, line := range lines(typed) {
		above, price := cutPair(line)
		tiers = append(tiers, yamlfile.Fields(
			yamlfile.Field{Key: "above_cu_hours", Value: yamlfile.Literal(above)},
			yamlfile.Field{Key: "price", Value: yamlfile.Literal(price)}))
	}
	return yamlfile.List(tiers...)
}

func tiersInput(document *yamlfile.Document, owner yamlfile.Location) string {
	if !document.Has(owner.Key("tiers")) {
		return ""
	}
	var tiers []string
	for _, tier := range document.Items(owner, "tiers") {
		tiers = append(tiers, document.Written(tier.Key("above_cu_hours"))+": "+document.Written(tier.Key("price")))
	}
	return cmp.Or(strings.Join(tiers, "\n"), noTiers)
}

// cutPair splits a line such as "bi: 2" at its last colon.
func cutPair(line string) (key, value string) {
	colon := strings.LastIndexByte(line, ':')
	if colon < 0 {
		return line, ""
	}
	return strings.TrimSpace(line[:colon]), strings.TrimSpace(line[colon+1:])
}

// datedPrices is the pool's list of prices for some dates.
func (e *poolEdit) datedPrices() (itemList, error) {
	tiers := e.tiersField()
	tiers.Hint += " The word " + noTiers + " suspends the pool's tiers."
	onDemand := optionalNumber("on_demand_price", "On demand", e.perUnit("hour"), "")
	onDemand.Group = "What differs on those days"
	all := fields{
		{Key: "from", Label: settingLabel("from"), Kind: dateField, Was: e.zone.Date(e.now).String()},
		newLastDateField("until", settingLabel("until"), civil.NoEnd),
		onDemand,
		discountField("discount_percent", "Discount"),
		tiers,
		optionalNumber("subscription_price", "Subscription", e.perUnit("month"), ""),
		discountField("subscription_discount_percent", "Subscription discount"),
	}
	return itemList{
		Noun: "dated price", Parameter: "price", Parent: e.poolLocation(), Key: "prices", IdentityKey: "from",
		Form: &form{
			Intro:   "A dated price overrides the pool's own on its days, past or future. Of two, the later one counts.",
			Back:    e.link("/pool/settings"),
			Undated: true,
			Fields:  all,
		},
	}, nil
}

// datedKeys has, for each price of a pool, its key in a dated price and what stands there for an empty field.
var datedKeys = map[string]struct{ key, whenEmpty string }{
	"on_demand_price":               {key: "on_demand_price"},
	"subscription/price":            {key: "subscription_price"},
	"discount_percent":              {key: "discount_percent", whenEmpty: "0"},
	"subscription/discount_percent": {key: "subscription_discount_percent", whenEmpty: "0"},
	"tiers":                         {key: "tiers", whenEmpty: noTiers},
}

// overriddenPrice is a field whose value is today's by a dated price, so that editing the pool's own would do nothing.
type overriddenPrice struct {
	// input is what the user sees, and dated is the same under the dated price's key.
	input, dated *field
	by           catalog.DatedPrice
}

// showBilledPrices gives the fields that a dated price overrides today its values, and returns them.
func (e *poolEdit) showBilledPrices(all fields) []overriddenPrice {
	var overridden []overriddenPrice
	hasSubscription := e.document.Has(e.poolLocation().Key("subscription"))
	for _, input := range all {
		dated, isPrice := datedKeys[input.Key]
		if !isPrice || strings.HasPrefix(input.Key, "subscription/") && !hasSubscription {
			continue
		}
		index := e.datedPriceInForce(dated.key)
		if index < 0 {
			continue
		}
		price := overriddenPrice{input: input, dated: new(*input), by: e.pool.Prices[index]}
		price.dated.Key = dated.key
		fields{price.dated}.showFrom(e.document, e.poolLocation().Index("prices", index))
		input.Hint = strings.TrimSpace(input.Hint + " " + overrideHint(price.by))
		input.Was = price.dated.Was
		input.Aside = true
		input.Wide = true
		overridden = append(overridden, price)
	}
	return overridden
}

func overrideHint(by catalog.DatedPrice) string {
	if by.Until == civil.NoEnd {
		return fmt.Sprintf("Set by the dated price of %s. A change counts for the whole day, and from then on.", by.From)
	}
	return fmt.Sprintf("Set by the dated price of %s. A change counts for the whole day, and ends with it on %s.",
		by.From, by.Until)
}

// datedPriceInForce returns the index of the dated price that sets a key today, or -1.
func (e *poolEdit) datedPriceInForce(key string) int {
	today := e.zone.Date(e.now)
	latest := -1
	for i, price := range e.pool.Prices {
		inForce := price.From <= today && today <= price.Until
		if inForce && e.datedPriceSets(i, key) && (latest < 0 || price.From >= e.pool.Prices[latest].From) {
			latest = i
		}
	}
	return latest
}

func (e *poolEdit) datedPriceSets(index int, key string) bool {
	return e.document.Has(e.poolLocation().Index("prices", index).Key(key))
}

// reprice makes a changed price count from a day on, by a dated price. The days before keep what they had.
func (e *poolEdit) reprice(editor *yamlfile.Editor, price overriddenPrice, from civil.Date) {
	price.dated.Value = cmp.Or(price.input.Value, datedKeys[price.input.Key].whenEmpty)
	if price.input.Value == price.input.Was || price.dated.Value == "" {
		return
	}
	key := price.dated.Key
	value := price.dated.yamlValue()
	for i, other := range e.pool.Prices {
		if from <= other.From && other.From <= e.zone.Date(e.now) && e.datedPriceSets(i, key) {
			editor.Set(e.poolLocation().Index("prices", i).Key(key), value)
		}
	}
	if price.by.From == from {
		return
	}
	var until yamlfile.Value
	if price.by.Until != civil.NoEnd {
		until = yamlfile.Literal(price.by.Until.String())
	}
	editor.Add(e.poolLocation().Key("prices"), yamlfile.Fields(
		yamlfile.Field{Key: "from", Value: yamlfile.Literal(from.String())},
		yamlfile.Field{Key: "until", Value: until},
		yamlfile.Field{Key: key, Value: value}))
}
