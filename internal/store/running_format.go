package store

import (
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating"
	"poolmeter/rating/pricing"
)

// A record has the columns of one row of rated_hours or minutes, as the migration of running_hours describes.
// It begins with its pool.
const (
	betweenRecords = "\x1e"
	betweenParts   = "\x1f"
)

func hourRecord(pool catalog.Key, day rating.Day, hour pricing.Period) string {
	charges := chargeLines(hour)
	shares := shareLines(hour.Shares)
	record := newLineWriter()
	record.text(string(pool))
	record.text(string(hour.Account))
	record.numbers(int64(hour.From), hour.Seconds(), int64(hour.RatedUntil-hour.From), secondsIntoDay(day, hour),
		hour.MonthSeconds, hour.Minutes, hour.MissingMinutes, hour.AssumedMinutes, hour.AboveRangeMinutes,
		int64(hour.Unbilled), int64(hourChecksum(hour, charges, shares)))
	record.endLine()
	record.addPart(charges)
	record.addPart(shares)
	return record.finish()
}

func parseHourRecord(record string) (pricing.Period, error) {
	var stored storedHour
	line, rest, _ := strings.Cut(record, betweenParts)
	stored.charges, stored.shares, _ = strings.Cut(rest, betweenParts)
	in := lineReader{line: line}
	in.field() // the pool
	stored.Account = catalog.Key(in.field())
	stored.From = civil.Instant(in.number())
	stored.seconds = in.number()
	stored.ratedSeconds = in.number()
	in.field() // the seconds into the day
	stored.MonthSeconds = in.number()
	stored.Minutes = in.number()
	stored.MissingMinutes = in.number()
	stored.AssumedMinutes = in.number()
	stored.AboveRangeMinutes = in.number()
	stored.Unbilled = rating.MilliCUSeconds(in.number())
	stored.checksum = in.number()
	if in.err != nil {
		return pricing.Period{}, in.err
	}
	return stored.parse(false)
}

func minutesRecord(pool catalog.Key, row minutesRow) string {
	record := newLineWriter()
	record.text(string(pool))
	record.text(string(row.account))
	record.numbers(int64(row.From), int64(row.count()))
	record.base64(packNumbers(row.capacity))
	record.base64(packNumbers(row.used))
	record.base64(packNumbers(row.queueUsed))
	record.endLine()
	record.addPart(strings.Join(row.queues, "\n"))
	return record.finish()
}

func recordsByPool(column string) map[catalog.Key]string {
	records := map[catalog.Key]string{}
	for record := range strings.SplitSeq(column, betweenRecords) {
		pool, _, _ := strings.Cut(record, "\t")
		records[catalog.Key(pool)] = record
	}
	return records
}

func parseRunningPools(column string) runningRow {
	row := make(runningRow, strings.Count(column, "\n")+1)
	in := lineReader{rest: column}
	for in.nextLine() {
		pool := catalog.Key(in.field())
		row[pool] = runningEntry{span: secondsSpan(in.number(), in.number())}
	}
	if in.err != nil || len(row) == 0 {
		return runningRow{unreadablePool: {}}
	}
	return row
}
