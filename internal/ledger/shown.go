package ledger

import (
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/internal/access"
	"poolmeter/meter"
	"poolmeter/rating"
)

// limitedTo returns the snapshot with a history that finds only the names in a scope.
func (c *CatalogSnapshot) limitedTo(scope access.Scope) *CatalogSnapshot {
	if scope.IsAll() {
		return c
	}
	limited := *c
	limited.History = scope.Limit(c.History)
	return &limited
}

// factsWithin leaves out the facts of all other times.
func factsWithin(facts rating.Facts, times civil.Set) rating.Facts {
	loadBlocks := func(room *meter.Room, span civil.Span, _ civil.Instant) ([]meter.Block, error) {
		blocks, err := facts.Blocks(room, span, civil.Dawn) // The value that ends an earlier one may be left out.
		return blocksWithin(blocks, times), err
	}
	loadJobs := func(span civil.Span) (meter.JobLog, error) {
		log, err := facts.Jobs(span)
		return jobsWithin(log, times), err
	}
	return rating.Facts{Blocks: loadBlocks, Jobs: loadJobs}
}

func blocksWithin(blocks []meter.Block, times civil.Set) []meter.Block {
	var all []meter.Block
	for _, span := range times {
		var parts []meter.Block
		for _, block := range blocks {
			if part := block.Within(span); len(part.Series) > 0 {
				parts = append(parts, part)
			}
		}
		all = meter.UniteBlocks(parts, all)
	}
	return all
}

func jobsWithin(log meter.JobLog, times civil.Set) meter.JobLog {
	within := meter.JobLog{Covered: log.Covered.Intersect(times)}
	for _, job := range log.Jobs {
		for _, span := range times.Clip(job.Span) {
			job.Span = span
			within.Jobs = append(within.Jobs, job)
		}
	}
	slices.SortFunc(within.Jobs, meter.CompareJobs)
	return within
}
