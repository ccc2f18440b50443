package console

import (
	"cmp"
	"strings"

	"poolmeter/catalog"
)

// labelOfSetting has the words for the keys that do not read well as they are.
var labelOfSetting = map[string]string{
	"min_cu":                        "Minimum",
	"max_cu":                        "Maximum",
	"step_cu":                       "Step",
	"timezone":                      "Time zone",
	"on_demand_price":               "On-demand price",
	"discount_percent":              "Discount (%)",
	"tax_percent":                   "Tax (%)",
	"subscription.cu":               "Subscription size",
	"subscription.until":            "Subscription's last day",
	"subscription.discount_percent": "Subscription discount (%)",
	"subscription_discount_percent": "Subscription discount (%)",
	"headroom.percent":              "Headroom (%)",
	"headroom.min_cu":               "Least headroom",
	"limits.elastic_cu":             "Limit on the elastic size",
	"limits.elastic_ratio":          "Limit on the elastic ratio",
	"limits.plans":                  "Limit on plans",
	"limits.schedules":              "Limit on schedules",
	"elastic_cu":                    "Elastic size",
	"cu_hours":                      "Hours",
	"vendor_id":                     "Vendor's ID",
	"due_days":                      "Days to pay",
	"idle":                          "Who bears idle cost",
	"from":                          "First day",
	"until":                         "Last day",
	"except":                        "Except on",
}

var keySeparators = strings.NewReplacer("_", " ", ".", " ")

// settingLabel words a key, for the forms, their reviews and the revisions.
func settingLabel(key string) string {
	return cmp.Or(labelOfSetting[key], capital(keySeparators.Replace(key)))
}

func qualifiedLabel(key, qualifier string) string {
	return strings.TrimSpace(settingLabel(key) + " " + qualifier)
}

var wordOfValue = map[string]string{"true": "yes", "false": "no"}

func valueInWords(value string) string { return cmp.Or(wordOfValue[value], value) }

// changeRow is a change in the console's words. It has a Setting with two values, or else What.
type changeRow struct {
	Setting, Before, After string
	What                   string
	// Stated are the settings of an item that was added.
	Stated []statedSetting
}

type statedSetting struct{ Label, Value string }

// InLine words the change without a table.
func (r changeRow) InLine() string {
	if r.Setting != "" {
		return r.Setting + " " + r.Before + " → " + r.After
	}
	if len(r.Stated) == 0 {
		return r.What
	}
	var parts []string
	for _, stated := range r.Stated {
		parts = append(parts, strings.ToLower(stated.Label)+" "+stated.Value)
	}
	return r.What + ": " + strings.Join(parts, ", ")
}

func newChangeRow(change catalog.Change) changeRow {
	switch {
	case change.IsAddition:
		return changeRow{What: "Added", Stated: statedSettings(change.Settings)}
	case change.Before == "":
		return changeRow{What: capital(change.What)}
	}
	return changeRow{
		Setting: qualifiedLabel(change.Key, change.Qualifier),
		Before:  valueInWords(change.Before),
		After:   valueInWords(change.After),
	}
}

// statedSettings leaves out the switches that are off.
func statedSettings(settings []catalog.Setting) []statedSetting {
	var stated []statedSetting
	for _, setting := range settings {
		if setting.Value != "false" {
			label := qualifiedLabel(setting.Key, setting.Qualifier)
			stated = append(stated, statedSetting{Label: label, Value: valueInWords(setting.Value)})
		}
	}
	return stated
}
