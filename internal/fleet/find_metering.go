package fleet

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

// This file finds what is wrong with the sources, and what they leave out.
// A fact is missed only where a live source should bring it, since a file may come at any time.

const (
	// maxFeedAgeSeconds is how far a feed may be behind, beyond its delay and its interval.
	maxFeedAgeSeconds = 5 * civil.Minute
	maxQueuesNamed    = 5
)

func feedSubject(feed meter.Feed) Subject {
	return Subject{Detail: feed.Source.Text + " " + feed.Kind.String()}
}

func isBehind(feed meter.Feed, now civil.Instant) bool {
	return feed.Cursor != civil.Never && now > feed.Cursor.Add(feed.LagSeconds()+maxFeedAgeSeconds)
}

func staleSources(e *Evidence) []Condition {
	var conditions []Condition
	for _, feed := range e.Feeds {
		switch {
		case feed.Error != "":
			conditions = append(conditions, found(feedSubject(feed), feed.LastSuccess,
				"source %s is failing, so its feed %q has a gap until it is mended: %s",
				quote(feed.Source), feed.Kind, feed.Error))
		case e.Leader != "" && isBehind(feed, e.Now):
			conditions = append(conditions, found(feedSubject(feed), startUnknown,
				"source %s is behind: its feed %q reaches only to %s; check that the source is up and sending",
				quote(feed.Source), feed.Kind, e.Zone.Format(feed.Cursor)))
		}
	}
	return conditions
}

func droppedSeries(e *Evidence) []Condition {
	var conditions []Condition
	for _, feed := range e.Feeds {
		if feed.Warning != "" {
			conditions = append(conditions, found(feedSubject(feed), startUnknown,
				"source %s has series that are dropped or doubled; check its query and the catalog: %s",
				quote(feed.Source), feed.Warning))
		}
	}
	return conditions
}

func lostQueueLabels(e *Evidence) []Condition { return e.sourceFaults(meter.QueueLabelLost) }

func implausibleReadings(e *Evidence) []Condition { return e.sourceFaults(meter.ImplausibleReading) }

func (e *Evidence) sourceFaults(kind meter.FaultKind) []Condition {
	var conditions []Condition
	for _, fault := range e.SourceFaults {
		if fault.Kind != kind {
			continue
		}
		detail := fault.Source.Text
		if fault.FromDriver {
			detail = "driver " + detail
		}
		conditions = append(conditions, found(e.poolSubject(fault.Pool, detail), fault.Since, "%s", fault.Message()))
	}
	return conditions
}

// answering returns the sources whose feed of a kind is not stale. A stale one has its own condition.
func (e *Evidence) answering(kind meter.Kind) []*meter.Source {
	var sources []*meter.Source
	for _, source := range e.Review.Sources {
		answers := slices.ContainsFunc(e.Feeds, func(feed meter.Feed) bool {
			return feed.Source.Key == source.Name.Key && feed.Kind == kind && feed.Error == "" && !isBehind(feed, e.Now)
		})
		if answers {
			sources = append(sources, source)
		}
	}
	return sources
}

// meteredBy returns the metered pools that any of some sources covers.
func (e *Evidence) meteredBy(sources ...*meter.Source) []*scheduler.State {
	var pools []*scheduler.State
	for _, state := range e.Pools {
		pool := e.History.Pool(state.Pool.Key)
		covered := slices.ContainsFunc(sources, func(source *meter.Source) bool { return source.CoversPool(pool) })
		if covered && !pool.Unmetered {
			pools = append(pools, state)
		}
	}
	return pools
}

func hasUsage(state *scheduler.State) bool { return state.Used != meter.Missing }

// isEmpty reports whether a source has pools, and none of them has usage.
func (e *Evidence) isEmpty(source *meter.Source) bool {
	pools := e.meteredBy(source)
	return len(pools) > 0 && !slices.ContainsFunc(pools, hasUsage)
}

func emptySources(e *Evidence) []Condition {
	var conditions []Condition
	for _, source := range e.answering(meter.Used) {
		if e.isEmpty(source) {
			conditions = append(conditions, found(Subject{Detail: source.Name.Text}, startUnknown,
				"source %s reports no error, but has no usage for any of its pools; check its query and its labels",
				quote(source.Name)))
		}
	}
	return conditions
}

// usageMissingNow leaves out the pools of a stale or empty source, so that one cause is one condition.
// It also leaves out a pool with a log of jobs, which has no usage between two imports.
func usageMissingNow(e *Evidence) []Condition {
	working := slices.DeleteFunc(e.answering(meter.Used), e.isEmpty)
	var conditions []Condition
	for _, state := range e.meteredBy(working...) {
		if !hasUsage(state) && !e.Review.Pools[state.Pool.Key].HasJobLog {
			conditions = append(conditions, found(e.poolSubject(state.Pool, ""), startUnknown,
				"pool %s has no recent usage, though its source has some for other pools; check its series, "+
					"or list the source's pools without it", quote(state.Pool)))
		}
	}
	return conditions
}

// readingsMissingNow finds the pools that were read lately, and no longer are.
func readingsMissingNow(e *Evidence) []Condition {
	hasReading := func(day PoolDay) bool { return day.AssumedMinutes < day.Minutes }
	var conditions []Condition
	for _, state := range e.meteredBy(e.answering(meter.Actual)...) {
		if state.Assumed && slices.ContainsFunc(e.Review.Pools[state.Pool.Key].Days, hasReading) {
			conditions = append(conditions, found(e.poolSubject(state.Pool, ""), startUnknown,
				"pool %s is no longer read, so its planned size is billed; check its source's readings", quote(state.Pool)))
		}
	}
	return conditions
}

// unlistedQueues leaves alone a pool that lists no queue, since it does not mean to. It also leaves alone one whose
// queue label is wrong, since the catalog must not get those names.
func unlistedQueues(e *Evidence) []Condition {
	hasWrongLabel := map[catalog.Key]bool{}
	for _, fault := range e.SourceFaults {
		if fault.Kind == meter.QueueLabelLost {
			hasWrongLabel[fault.Pool.Key] = true
		}
	}
	var conditions []Condition
	for _, state := range e.Pools {
		newest := e.History.Pool(state.Pool.Key).Near(civil.Never)
		if len(newest.Queues) == 0 || hasWrongLabel[state.Pool.Key] {
			continue
		}
		past := e.Review.Pools[state.Pool.Key]
		names := slices.Clone(past.UnlistedQueues)
		for _, queue := range state.Queues {
			if queue.Allocation == nil && queue.Used > 0 && !newest.QueueKeys()[queue.Name.Key] {
				names = append(names, queue.Name)
			}
		}
		if len(names) == 0 {
			continue
		}
		since := startUnknown
		if len(past.UnlistedQueues) > 0 {
			since = past.UnlistedSince
		}
		conditions = append(conditions, found(e.poolSubject(state.Pool, ""), since,
			"pool %s has use by queues that the catalog lacks, so no team is charged for it; add %s",
			quote(state.Pool), listQueues(names)))
	}
	return conditions
}

// listQueues names the first few.
func listQueues(names []catalog.Name) string {
	slices.SortFunc(names, catalog.Name.Compare)
	names = slices.CompactFunc(names, func(a, b catalog.Name) bool { return a.Key == b.Key })
	var quoted []string
	for _, name := range names[:min(len(names), maxQueuesNamed)] {
		quoted = append(quoted, quote(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > maxQueuesNamed {
		return list + " and more"
	}
	return list
}
