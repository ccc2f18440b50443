package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

const (
	// lateWriteSeconds is how long a write that seemed to fail may still land.
	lateWriteSeconds = civil.Hour
	// lateNewsSeconds is how late a platform may report a new size. An older "since" is a mistake, as readings speak against it.
	lateNewsSeconds   = 5 * civil.Minute
	maxBackoffSeconds = 15 * civil.Minute
)

// Driven is what is remembered of a pool that a driver serves. It is stored as JSON.
type Driven struct {
	Pool, Driver string
	// Applied has the settings as they were last confirmed, and PlannedCU the size that they were for.
	Applied   Settings
	PlannedCU *catalog.CU
	// Unconfirmed has the writes that were recorded as intents, but not read back.
	Unconfirmed []Unconfirmed
	// Paused says what was changed from outside, and Note what else keeps the driver from writing.
	Paused, Note string
	// Resumed is true from a resume until the world has the target again.
	Resumed  bool
	Error    string
	Failures int
	RetryAt  civil.Instant
	// Read is the size that was last read, and ReadAt when.
	Read   Size
	ReadAt civil.Instant
}

// Unconfirmed is a write that may or may not have happened.
type Unconfirmed struct {
	Key, Why string
	Target   Settings
	At       civil.Instant // when it was last tried, or overtaken
	// Overtaken is true once a later target has taken its place.
	Overtaken bool
}

// Resize is a change of a pool's size or allocation, and what came of it.
type Resize struct {
	Key          string
	At           civil.Instant
	FromCU, ToCU catalog.CU
	Why, Change  string
	Result       string
}

// The results of a resize, besides failures.
const (
	Requested    = "requested"
	Applied      = "applied"
	Accepted     = "accepted" // by a platform that cannot be read back
	NothingToDo  = "no write needed"
	OnlyObserved = "not driven"
)

// Differences describes the settings that are not as the target has them.
func Differences(observed, target Settings) []string {
	var differences []string
	for _, key := range slices.Sorted(maps.Keys(target)) {
		if observed[key] != target[key] {
			differences = append(differences, fmt.Sprintf("%s: %s → %s", key, cmp.Or(observed[key], "none"), target[key]))
		}
	}
	return differences
}

// Brief joins a list, and cuts a long one short.
func Brief(list []string) string {
	const most = 8
	if len(list) > most {
		return fmt.Sprintf("%s; and %d more", strings.Join(list[:most], "; "), len(list)-most)
	}
	return strings.Join(list, "; ")
}

// See takes in what was observed, and returns the world's settings. It pauses on a value that was never ours.
// Settings that the target no longer has are forgotten, and left as they are.
func (d *Driven) See(observed, target Settings, now civil.Instant) Settings {
	applied := Settings{}
	maps.Copy(applied, d.Applied)
	maps.DeleteFunc(applied, func(key, _ string) bool { return target[key] == "" })
	d.Applied = applied
	if observed == nil {
		return d.Applied
	}
	var outside []string
	for _, key := range slices.Sorted(maps.Keys(target)) {
		// A part of a write is ours from when it lands, even if the rest keeps failing.
		value := observed[key]
		if value != "" && (value == target[key] && d.Applied[key] != "" || slices.ContainsFunc(d.Unconfirmed, func(u Unconfirmed) bool { return u.Target[key] == value })) {
			d.Applied[key] = value
		} else if d.Applied[key] != "" && value != d.Applied[key] {
			outside = append(outside, fmt.Sprintf("%s was changed from %s to %s", key, d.Applied[key], cmp.Or(value, "none")))
		}
	}
	d.Paused = cmp.Or(d.Paused, Brief(outside))
	d.Unconfirmed = slices.DeleteFunc(slices.Clone(d.Unconfirmed), func(u Unconfirmed) bool { return u.Overtaken && u.At+lateWriteSeconds < now })
	return observed
}

// Open returns the key of the write that is still being tried, or "".
func (d *Driven) Open() string {
	if last := len(d.Unconfirmed) - 1; last >= 0 && !d.Unconfirmed[last].Overtaken {
		return d.Unconfirmed[last].Key
	}
	return ""
}

// Intend notes a write before it is made. For the same target as the open one, it returns that one, so that a retry is the very same request.
func (d *Driven) Intend(next Unconfirmed) Unconfirmed {
	if last := len(d.Unconfirmed) - 1; d.Open() != "" {
		if maps.Equal(d.Unconfirmed[last].Target, next.Target) {
			d.Unconfirmed[last].At = next.At
			return d.Unconfirmed[last]
		}
		d.Unconfirmed[last].Overtaken, d.Unconfirmed[last].At = true, next.At
	}
	d.Unconfirmed = append(d.Unconfirmed, next)
	return next
}

// Confirm notes that the world has the target. It reports whether that completes the open write.
func (d *Driven) Confirm(target Settings, planned catalog.CU, now civil.Instant) (completed bool) {
	if last := len(d.Unconfirmed) - 1; d.Open() != "" {
		completed, d.Unconfirmed[last].Overtaken = maps.Equal(d.Unconfirmed[last].Target, target), true
		d.Unconfirmed[last].At = now
		// Only an attempt that seemed to fail can still land.
		if completed && d.Failures == 0 {
			d.Unconfirmed = d.Unconfirmed[:last]
		}
	}
	d.Applied, d.PlannedCU, d.Error, d.Failures, d.RetryAt, d.Resumed = target, &planned, "", 0, 0, false
	return completed
}

// Fail notes a failed write. The wait before the next doubles from a minute up to 15.
func (d *Driven) Fail(cause error, now civil.Instant) {
	d.Error, d.RetryAt = cause.Error(), now.Floor(civil.Minute).Add(min(int64(civil.Minute)<<min(d.Failures, 4), maxBackoffSeconds))
	d.Failures++
}

// Readings returns the times, from earliest on, at which a size that is read now is known to have stood.
// One that has held since some time fills the minutes that were not read, and a new one corrects the last few that were.
func (d *Driven) Readings(size Size, earliest, now civil.Instant) (times []civil.Instant) {
	first := max(size.Since, d.ReadAt.Floor(civil.Minute)+civil.Minute)
	if changed := size.CU != d.Read.CU; size.Since > now || changed && size.Since < d.ReadAt-lateNewsSeconds {
		first = now
	} else if changed {
		first = max(size.Since, min(d.Read.Since+1, d.ReadAt))
	}
	for t := max(first, earliest); t <= now; t = t.Floor(civil.Minute) + civil.Minute {
		times = append(times, t)
	}
	d.Read, d.ReadAt = size, now
	return times
}

// Resume accepts the world as it is, so that the next pass writes the plan over it.
func (d *Driven) Resume() {
	d.Applied, d.PlannedCU, d.Paused, d.RetryAt, d.Resumed = nil, nil, "", 0, true
}

// PlannedResizes returns the changes of the planned size in span, for a pool that nothing drives.
func (p Plan) PlannedResizes(span civil.Span) []Resize {
	var resizes []Resize
	steps := p.Steps(civil.Span{From: span.From - 1, To: span.To})
	for i := 1; i < len(steps); i++ {
		if was, step := steps[i-1], steps[i]; was.PlannedCU != step.PlannedCU {
			resizes = append(resizes, Resize{At: step.From, FromCU: was.PlannedCU, ToCU: step.PlannedCU, Why: p.Why(step.From), Result: OnlyObserved})
		}
	}
	return resizes
}
