package catalog

import "poolmeter/catalog/civil"

// Limits on input. They lie well above real use, and keep all arithmetic inside its types.
const (
	MaxFileBytes     = 16 << 20
	MaxCU            = CU(1_000_000)
	MaxQueuesPerPool = 10_000
	MaxHoldSeconds   = civil.Day

	maxValues     = 4_000_000 // YAML nodes, with aliases expanded
	maxEntries    = 1_500_000 // lines, and entries of lists and mappings, as the file has them
	maxPools      = 100_000   // and as many accounts
	maxListItems  = 1_000     // plans, schedules, dated prices or exceptions in one list
	maxNameLength = 200       // characters
	maxTextLines  = 8         // of an address
	maxPrice      = 100_000_000
	maxBudget     = 1_000_000_000_000_000
	maxPriority   = 100
	maxProblems   = 1_000 // listed in one refusal
)
