package api

import (
	"fmt"
	"time"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
)

// parseAt reads the parameter "at". It returns nil if that was left out.
func parseAt(at time.Time) (*civil.Instant, error) { return parseTime("at", at) }

// parseTime is parseAt for the parameter at a location such as "body.from".
func parseTime(location string, at time.Time) (*civil.Instant, error) {
	if at.IsZero() {
		return nil, nil
	}
	instant := civil.FromTime(at)
	if instant < civil.Earliest {
		return nil, badField(location, fmt.Errorf("%s is before the limit of 1990", at.Format(time.RFC3339)))
	}
	return &instant, nil
}

// parseMonth reads the parameter at a location such as "query.month".
func parseMonth(location, text string) (civil.Month, error) {
	month, err := civil.ParseMonth(text)
	if err != nil {
		return 0, badField(location, err)
	}
	return month, nil
}

// parseDate reads the parameter at a location such as "query.date".
func parseDate(location, text string) (civil.Date, error) {
	date, err := civil.ParseDate(text, civil.UnknownOrder)
	if err != nil {
		return 0, badField(location, fmt.Errorf("%s %w", catalog.Quote(text), err))
	}
	return date, nil
}
