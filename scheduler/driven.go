package scheduler

import (
	"fmt"
	"maps"
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

const (
	// lateWriteSeconds is how long a write that seemed to fail may still land.
	lateWriteSeconds = civil.Hour
	// lateSizeSeconds is how late a platform may report a new size.
	// An older "since" is a mistake, as the readings taken meanwhile speak against it.
	lateSizeSeconds   = 5 * civil.Minute
	maxBackoffSeconds = 15 * civil.Minute
)

// Driven is what is remembered of a pool that a driver serves. It is stored as JSON, so its keys must never change.
type Driven struct {
	Pool   string `json:"Pool"`
	Driver string `json:"Driver"`
	// Hourly is true if the driver is one, so that a process without the config knows when a boost can start.
	Hourly bool `json:"Hourly,omitzero"`
	// Applied has the settings as they were last confirmed, and PlannedCU the size that they were for.
	Applied   Settings    `json:"Applied"`
	PlannedCU *catalog.CU `json:"PlannedCU"`
	// Unconfirmed has the writes that were recorded as intents, but not read back. Only the last can be open.
	Unconfirmed []Unconfirmed `json:"Unconfirmed"`
	// Paused says what was changed from outside, and Note what else keeps the driver from writing.
	Paused string `json:"Paused"`
	Note   string `json:"Note"`
	// Resumed is true from a resume until the platform has the target again.
	Resumed  bool          `json:"Resumed"`
	Error    string        `json:"Error"`
	Failures int           `json:"Failures"`
	RetryAt  civil.Instant `json:"RetryAt"`
	// Read is the size that was last read, and ReadAt when.
	Read   Size          `json:"Read"`
	ReadAt civil.Instant `json:"ReadAt"`
}

// Unconfirmed is a write that may or may not have happened. It is stored as a part of Driven.
type Unconfirmed struct {
	Key    string   `json:"Key"`
	Why    string   `json:"Why"`
	Target Settings `json:"Target"`
	// At is when it was last tried, or overtaken.
	At civil.Instant `json:"At"`
	// Overtaken is true once a later target has taken its place. Until then the write is open.
	Overtaken bool `json:"Overtaken"`
}

// See takes in what was observed, and returns the platform's settings: the applied ones, if it shows none.
// It pauses on a value that poolmeter never wrote. Settings that the target no longer has are forgotten.
func (d *Driven) See(observed, target Settings, now civil.Instant) Settings {
	stillWanted := Settings{}
	for key, value := range d.Applied {
		if target[key] != "" {
			stillWanted[key] = value
		}
	}
	d.Applied = stillWanted
	if observed == nil {
		return d.Applied
	}
	var outsideChanges []string
	for _, key := range slices.Sorted(maps.Keys(target)) {
		value, applied := observed[key], d.Applied[key]
		reachedTarget := applied != "" && value == target[key]
		switch {
		// A part of a write is ours from when it lands, even if the rest keeps failing.
		case value != "" && (reachedTarget || d.mayHaveWritten(key, value)):
			d.Applied[key] = value
		case applied != "" && value != applied:
			change := fmt.Sprintf("%s was changed from %s to %s", key, applied, orNone(value))
			outsideChanges = append(outsideChanges, change)
		}
	}
	if d.Paused == "" {
		d.Paused = Brief(outsideChanges)
	}
	d.Unconfirmed = slices.DeleteFunc(slices.Clone(d.Unconfirmed), func(write Unconfirmed) bool {
		return write.Overtaken && write.At+lateWriteSeconds < now
	})
	return observed
}

func (d *Driven) mayHaveWritten(key, value string) bool {
	return slices.ContainsFunc(d.Unconfirmed, func(write Unconfirmed) bool { return write.Target[key] == value })
}

// Open returns the key of the write that is still being tried, or "".
func (d *Driven) Open() string {
	if write := d.openWrite(); write != nil {
		return write.Key
	}
	return ""
}

func (d *Driven) openWrite() *Unconfirmed {
	last := len(d.Unconfirmed) - 1
	if last < 0 || d.Unconfirmed[last].Overtaken {
		return nil
	}
	return &d.Unconfirmed[last]
}

// Intend notes a write before it is made. If the open write has the same target it returns that one,
// so that a retry is the very same request.
func (d *Driven) Intend(next Unconfirmed) Unconfirmed {
	if open := d.openWrite(); open != nil {
		open.At = next.At
		if maps.Equal(open.Target, next.Target) {
			return *open
		}
		open.Overtaken = true
	}
	d.Unconfirmed = append(d.Unconfirmed, next)
	return next
}

// Confirm notes that the platform has the target. It reports whether that completes the open write.
func (d *Driven) Confirm(target Settings, planned catalog.CU, now civil.Instant) (completed bool) {
	if open := d.openWrite(); open != nil {
		completed = maps.Equal(open.Target, target)
		open.Overtaken = true
		open.At = now
		// Only an attempt that seemed to fail can still land.
		if completed && d.Failures == 0 {
			d.Unconfirmed = d.Unconfirmed[:len(d.Unconfirmed)-1]
		}
	}
	d.Applied = target
	d.PlannedCU = &planned
	d.Resumed = false
	d.Error = ""
	d.Failures = 0
	d.RetryAt = 0
	return completed
}

// Fail notes a failed write. The wait before the next doubles from a minute up to 15.
func (d *Driven) Fail(cause error, now civil.Instant) {
	waitSeconds := min(int64(civil.Minute)<<min(d.Failures, 4), maxBackoffSeconds)
	d.Error = cause.Error()
	d.RetryAt = now.Floor(civil.Minute).Add(waitSeconds)
	d.Failures++
}

// Readings returns the times, from earliest on, at which the pool is known to have had a size that is read now.
// An unchanged size fills the minutes that were not read, and a new one corrects the last few that were.
func (d *Driven) Readings(size Size, earliest, now civil.Instant) []civil.Instant {
	var times []civil.Instant
	for t := max(d.firstReading(size, now), earliest); t <= now; t = nextMinute(t) {
		times = append(times, t)
	}
	d.Read = size
	d.ReadAt = now
	return times
}

func (d *Driven) firstReading(size Size, now civil.Instant) civil.Instant {
	changed := size.CU != d.Read.CU
	reportedTooLate := changed && size.Since < d.ReadAt-lateSizeSeconds
	switch {
	case size.Since > now || reportedTooLate:
		return now
	case changed:
		return max(size.Since, min(d.Read.Since+1, d.ReadAt))
	}
	return max(size.Since, nextMinute(d.ReadAt))
}

func nextMinute(t civil.Instant) civil.Instant { return t.Floor(civil.Minute) + civil.Minute }

// Resume accepts the platform's settings as they are, so that the next pass writes the plan over them.
func (d *Driven) Resume() {
	d.Applied = nil
	d.PlannedCU = nil
	d.Paused = ""
	d.RetryAt = 0
	d.Resumed = true
}
