package console

import "poolmeter/internal/refusal"

// wording names the control behind each remedy.
var wording refusal.Wording = func(option refusal.Option, _ string) string { return controlOfOption[option] }

// controlOfOption lacks the options that the console does not offer.
var controlOfOption = map[refusal.Option]string{
	refusal.CloseEarly:        "tick Force",
	refusal.SubscriptionPrice: "edit the subscription, with a size of 0 if there is none yet",
	refusal.SamePrices:        "choose Keep the numbers",
	refusal.PackagePrice:      "enter it above",
}
