package console

import (
	"html/template"
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/rating/invoice"
	"poolmeter/rating/money"
)

// formatters turn values into text in the templates.
var formatters = template.FuncMap{
	"after":         after,
	"amount":        amount,
	"capital":       capital,
	"count":         report.Count[int64],
	"cus":           cus,
	"grouped":       report.Grouped,
	"measured":      measured,
	"monthName":     monthName,
	"plural":        report.Plural[int],
	"sentence":      sentence,
	"shortQuantity": shortQuantity,
	"signed":        report.Signed,
	"statusLabel":   statusLabel,
	"tenths":        tenths,
	"tone":          tone,
	"wholeNumber":   report.Count[int],
}

// amount prints money without its currency.
func amount(a money.Amount) string { return report.Grouped(a.String()) }

// cus prints a size or a bound.
func cus(cu catalog.CU) string {
	if cu == catalog.Unlimited {
		return "none"
	}
	return report.Count(cu)
}

// measured prints a measurement with the decimals that it has, or says that it is missing.
func measured(cu catalog.MilliCU) string { return report.CU(cu).String() }

// tenths prints a measurement with one decimal, so that a column of them lines up.
func tenths(cu catalog.MilliCU) string {
	return report.Grouped(big.NewRat(int64(cu), 1000).FloatString(1))
}

// shortQuantity prints a line's quantity without the zeros at the end of its decimals.
func shortQuantity(quantity *big.Rat) string {
	text := quantity.FloatString(invoice.QuantityPlaces)
	text = strings.TrimRight(text, "0")
	text = strings.TrimSuffix(text, ".")
	return report.Grouped(text)
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// sentence turns the text of an error or a warning into one for a page.
func sentence(text string) string {
	return strings.TrimSuffix(capital(text), ".") + "."
}

// statusWords takes the hyphens out of a status, except those that belong to a word.
var statusWords = strings.NewReplacer("scale-in", "scale-in", "scale-out", "scale-out", "-", " ")

func statusLabel(status string) string { return capital(statusWords.Replace(status)) }

// tone returns the CSS class that colours a status.
func tone(status string) string {
	switch status {
	case "in-effect", "scale-out-succeeded", "scale-in-succeeded", "closed", "ok":
		return "good"
	case "pending", "initializing", "scaling-out", "scaling-in", "draft", "waiting":
		return "info"
	case "force-stopped", "skipped", "paused", "assumed":
		return "warn"
	case "scale-out-timeout", "scale-in-timeout", "failing":
		return "bad"
	}
	return "plain"
}

// after prints a time, without its date if that is the same as an earlier time's.
func after(t, earlier report.Time) string {
	if t.At == civil.Never {
		return "–"
	}
	earlierDate := t.Zone.Date(earlier.At)
	return strings.TrimPrefix(t.String(), earlierDate.String()+" ")
}

// formatDate takes a layout of package time.
func formatDate(date civil.Date, layout string) string {
	return civil.UTC.At(date, 0).Time().Format(layout)
}

// monthName prints a month like March 2026.
func monthName(month civil.Month) string { return formatDate(month.First(), "January 2006") }
