package console

import (
	"slices"
	"strconv"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
)

func poolForm(e *poolEdit) (*form, error) {
	subscription := e.subscriptionFields()
	f := &form{
		Heading: "Edit the subscription and prices",
		Back:    e.link("/pool"),
		Fields:  slices.Concat(subscription, e.onDemandFields()),
	}
	if e.pool.Sizing == catalog.ByQueues {
		f.Heading = "Edit the range, subscription and prices"
		f.Fields = slices.Concat(e.rangeFields(), f.Fields)
	}
	overridden := e.showBilledPrices(f.Fields)
	return f.changes(func(editor *yamlfile.Editor) {
		f.Fields.setIn(editor, e.poolLocation())
		if subscription.areEmpty() {
			editor.Remove(e.poolLocation().Key("subscription"))
		}
		for _, price := range overridden {
			e.reprice(editor, price, e.firstDay(f.dating))
		}
	}), nil
}

func (e *poolEdit) rangeFields() fields {
	minimum := &field{
		Key: "min_cu", Group: "Range", Label: settingLabel("min_cu"), Kind: numberField, Optional: true,
		Unit: e.pool.Unit.Plural(), Was: cuInput(e.pool.MinCU), Hint: "If empty, it follows the subscription.",
	}
	e.showInherited(minimum, e.poolLocation(), cuInput(e.pool.Subscription.CU))
	maximum := &field{
		Key: "max_cu", Label: settingLabel("max_cu"), Kind: numberField,
		Unit: e.pool.Unit.Plural(), Was: cuInput(e.pool.MaxCU),
		Hint: "The pool moves in steps of " + cus(e.pool.StepCU) + ".",
	}
	return fields{minimum, maximum}
}

// perUnit is the unit of a price, such as "USD per CU-hour".
func (e *poolEdit) perUnit(time string) string {
	return e.currency.Code + " per " + e.pool.Unit.String() + "-" + time
}

func (e *poolEdit) subscriptionFields() fields {
	optional := e.pool.Sizing != catalog.ByPlans
	size := &field{
		Key: "subscription/cu", Group: "Subscription", Label: "Subscribed", Kind: numberField, Optional: optional,
		Unit: e.pool.Unit.Plural(),
	}
	price := &field{
		Key: "subscription/price", Label: "Price", Kind: numberField, Optional: optional, Unit: e.perUnit("month"),
	}
	held := e.pool.Subscription
	none := catalog.Subscription{Until: civil.NoEnd}
	if held != none {
		size.Was = cuInput(held.CU)
		price.Was = held.Price.String()
	}
	discount := discountField("subscription/discount_percent", "Discount")
	fields{discount}.showFrom(e.document, e.poolLocation())
	return fields{size, price, discount, newLastDateField("subscription/until", "Last day", held.Until)}
}

func (e *poolEdit) onDemandFields() fields {
	all := fields{
		{Key: "on_demand_price", Group: "On demand", Label: "Price", Kind: numberField, Unit: e.perUnit("hour")},
		discountField("discount_percent", "Discount"),
		e.tiersField(),
	}
	all.showFrom(e.document, e.poolLocation())
	return all
}

// poolSettingsForm edits all that is neither a size nor a price.
func poolSettingsForm(e *poolEdit) (*form, error) {
	samePrices := samePricesField()
	f := &form{
		Heading: "Edit the settings",
		Back:    e.link("/pool/settings"),
		Fields:  append(e.settingsFields(), samePrices),
		adjust:  allowSamePrices(samePrices),
	}
	return f.updates(e.poolLocation()), nil
}

func (e *poolEdit) settingsFields() fields {
	account := e.accountChoice(e.pool.Account)
	account.Group = "Billing"
	idle := &field{
		Key: "idle", Label: "Idle cost goes to", Kind: choiceField, Was: string(e.pool.Idle),
		Options: []string{string(catalog.IdleKeep), string(catalog.IdleByUsage), string(catalog.IdleByMax)},
		OptionLabels: map[string]string{
			string(catalog.IdleKeep):    "A row of its own",
			string(catalog.IdleByUsage): "The queues, by use",
			string(catalog.IdleByMax):   "The queues, by maximum",
		},
	}
	metered := &field{
		Key: "metered", Group: "Metering", Label: "Usage is", Kind: choiceField, write: yamlfile.Literal,
		Was: strconv.FormatBool(!e.pool.Unmetered), Options: []string{"true", "false"},
		OptionLabels: map[string]string{"true": "Expected", "false": "Not expected"},
		Hint:         "Missing usage holds up a month only if it is expected.",
	}
	billing := fields{
		e.zoneField(e.history.Account(e.pool.Account, e.now).Zone),
		optionalText("unit", "What it counts", "CU", "Such as GPU or core."),
		optionalText("vendor_id", settingLabel("vendor_id"), "", "What the vendor's bill calls it."),
	}
	metering := fields{
		optionalText("hold", "A sample counts for", "5m", "Unless another follows: 1m to 24h."),
		{
			Key: "formerly", Label: "Former names", Kind: namesField, Optional: true,
			Hint: "One a line. What is on record under them belongs to this pool.",
		},
	}
	scaling := e.scalingFields()
	slices.Concat(billing, metering, scaling).showFrom(e.document, e.poolLocation())
	return slices.Concat(fields{account, idle}, billing, fields{metered}, metering, scaling)
}

func (e *poolEdit) scalingFields() fields {
	units := e.pool.Unit.Plural()
	if e.pool.Sizing == catalog.ByUsage {
		plausible := optionalNumber("max_cu", "Largest plausible use", units, "")
		plausible.Hint = "Use above it is billed, and pointed out."
		return fields{plausible}
	}
	defaults := yamlfile.CurrentDefaults(nil)
	driver := optionalText("driver", "Driver", "", "From the daemon's config. It scales the platform.")
	driver.Group = "Scaling"
	all := fields{
		driver,
		optionalNumber("headroom/percent", "Headroom", "% of use", strconv.FormatInt(defaults.Headroom.Percent, 10)),
		optionalNumber("headroom/min_cu", settingLabel("headroom.min_cu"), units, cuInput(defaults.Headroom.MinCU)),
	}
	if e.pool.Sizing == catalog.ByQueues {
		return append(all, optionalNumber("step_cu", settingLabel("step_cu"), units, cuInput(defaults.StepCU)))
	}
	limits := defaults.Limits
	largestPlan := optionalNumber("limits/elastic_cu", "Largest plan", units, cuInput(limits.ElasticCU))
	largestPlan.Group = "The vendor's limits"
	return append(all,
		largestPlan,
		optionalNumber("limits/elastic_ratio", "Largest plan", "× subscription", limits.ElasticRatio.String()),
		optionalNumber("limits/plans", "Plans in use", "", strconv.Itoa(limits.Plans)),
		optionalNumber("limits/schedules", "Schedules in use", "", strconv.Itoa(limits.Schedules)))
}

func optionalText(key, label, fallback, hint string) *field {
	return &field{Key: key, Label: label, Kind: textField, Optional: true, Placeholder: fallback, Hint: hint}
}

func optionalNumber(key, label, unit, fallback string) *field {
	return &field{Key: key, Label: label, Kind: numberField, Optional: true, Unit: unit, Placeholder: fallback}
}
