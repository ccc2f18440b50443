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

// settingLabel words a key. What follows the key, such as a price's dates, stays.
func settingLabel(key string) string {
	name, rest, _ := strings.Cut(strings.TrimSuffix(key, ":"), " ")
	label := cmp.Or(labelOfSetting[name], capital(keySeparators.Replace(name)))
	return strings.TrimSpace(label + " " + rest)
}

var wordOfValue = map[string]string{"true": "yes", "false": "no"}

// changeRow is a change in the console's words. It has a Setting with two values, or else only What.
type changeRow struct {
	Setting, Before, After string
	What                   string
}

// InLine words the change without a table.
func (r changeRow) InLine() string {
	if r.Setting == "" {
		return r.What
	}
	return r.Setting + " " + r.Before + " → " + r.After
}

func newChangeRow(change catalog.Change) changeRow {
	if change.Before != "" {
		return changeRow{
			Setting: settingLabel(change.Key),
			Before:  cmp.Or(wordOfValue[change.Before], change.Before),
			After:   cmp.Or(wordOfValue[change.After], change.After),
		}
	}
	settings, isAdded := strings.CutPrefix(change.What, "added: ")
	if !isAdded {
		return changeRow{What: capital(change.What)}
	}
	parts := strings.Split(strings.Replace(settings, ", disabled false", "", 1), ", ")
	for i, part := range parts {
		key, value, _ := strings.Cut(part, " ")
		if label, ok := labelOfSetting[key]; ok {
			parts[i] = strings.ToLower(label) + " " + value
		}
	}
	return changeRow{What: strings.TrimSuffix("Added: "+strings.Join(parts, ", "), ": ")}
}
