// Package questions has the few questions that lead to a first pool. The console and the terminal both ask them,
// and the catalog's own rules judge the answers.
package questions

import (
	"slices"

	"poolmeter/catalog"
)

// Question asks for one key of the catalog.
type Question struct {
	// Key is the path below the catalog, pool or queue, such as subscription/cu.
	Key, Label, Unit, Hint string
	// Group, if set, is the heading of this question and the next ones.
	Group   string
	Choices []Choice
	// Suggested is the answer unless the user gives another. Default is what counts if the key is left out.
	Suggested, Default string
	Optional, Number   bool
	// Needs is the key of an earlier question. This one must be answered if that is, and else not at all.
	Needs string
}

// Choice is one of the answers that a question allows.
type Choice struct{ Value, Label, Hint string }

// Catalog is asked once, before the first pool.
var Catalog = []Question{
	{Key: "currency", Label: "Currency", Suggested: "USD", Hint: "The code of your prices, such as USD, EUR or CNY."},
	{
		Key: "timezone", Label: "Time zone", Suggested: "UTC",
		Hint: "Where days and months begin, such as Europe/Berlin.",
	},
}

// Sizing is asked first of each pool, since the other questions depend on it.
var Sizing = Question{
	Key: "sizing", Label: "How is the pool paid for?", Suggested: string(catalog.ByQueues),
	Hint: "It cannot change later.",
	Choices: []Choice{
		{
			Value: string(catalog.ByQueues), Label: "By the size that its queues need",
			Hint: "It grows to the sum of its queues' maximums, as a DLI elastic resource pool does.",
		},
		{
			Value: string(catalog.ByPlans), Label: "Reserved, with more on a schedule",
			Hint: "A subscription, and elastic CUs at set times, as in a DataWorks resource group.",
		},
		{
			Value: string(catalog.ByUsage), Label: "By what is used",
			Hint: "Each hour of use has a price, as on a shared Slurm or Kubernetes cluster.",
		},
	},
}

// Begins asks for the time of the revision, and so is no key of the catalog.
var Begins = Question{
	Label: "Billed from", Optional: true,
	Hint: "If empty, from now on. To bill earlier usage, give its first day.",
}

// Pool returns the questions about a pool. No answer is refused because of a later one.
func Pool(sizing catalog.Sizing) []Question {
	identity := []Question{
		{Key: "name", Label: "Pool name", Hint: "As your usage files and metrics call it."},
		{Key: "unit", Label: "What it counts", Optional: true, Default: "CU", Hint: "Such as GPU or core."},
	}
	prices := priceQuestions(sizing == catalog.ByPlans)
	if sizing != catalog.ByQueues {
		return slices.Concat(identity, prices)
	}
	step := Question{
		Key: "step_cu", Label: "Step", Unit: "CUs", Number: true, Optional: true, Default: "16",
		Hint: "Its sizes are multiples of this.",
	}
	bounds := []Question{
		{
			Key: "min_cu", Group: "Range", Label: "Smallest size", Unit: "CUs", Number: true, Optional: true,
			Hint: "If empty, that of the subscription, or 0.",
		},
		{Key: "max_cu", Label: "Largest size", Unit: "CUs", Number: true, Hint: "No queue can ask for more."},
	}
	return slices.Concat(identity, []Question{step}, prices, bounds)
}

func priceQuestions(needsSubscription bool) []Question {
	return []Question{
		{
			Key: "on_demand_price", Group: "Prices", Label: "Price", Unit: "per CU-hour", Number: true,
			Hint: "For all that is not subscribed.",
		},
		{
			Key: "subscription/cu", Label: "Subscribed", Unit: "CUs", Number: true, Optional: !needsSubscription,
			Hint: "Paid by the month, used or not.",
		},
		{
			Key: "subscription/price", Label: "Their price", Unit: "per CU-month", Number: true,
			Optional: !needsSubscription, Needs: "subscription/cu", Hint: "For each subscribed CU.",
		},
	}
}

// Queue returns the questions about a queue. No name means no further queue.
func Queue(sizing catalog.Sizing) []Question {
	name := Question{
		Key: "name", Label: "Queue name", Optional: true,
		Hint: "A tenant of the pool, with its own share of the bill.",
	}
	maximum := Question{
		Key: "max_cu", Label: "Its maximum", Unit: "CUs", Number: true, Needs: "name",
		Hint: "The pool holds, and is billed for, the sum of these.",
	}
	team := Question{Key: "team", Label: "Its team", Optional: true, Hint: "Chargeback is totalled by it."}
	if sizing != catalog.ByQueues {
		return []Question{name, team}
	}
	return []Question{name, maximum, team}
}
