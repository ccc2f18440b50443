package console

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
	"poolmeter/meter/usagefile"
)

// fileOption is a field that says how to read a file. What is chosen goes to the file's reader unchecked.
type fileOption struct {
	field
	// settles has the remedies that lead to the field.
	settles []refusal.Option
	// usual fields are shown even while they are empty.
	usual bool
	set   func(options *usagefile.Options, value string)
}

// The entries of the lists to choose from. The first of each is the default.
const (
	asTheFileShows = "As the file shows"
	dayFirst       = "Day first: 31/12"
	monthFirst     = "Month first: 12/31"
	decimalPoint   = "Point: 1.5"
	decimalComma   = "Comma: 1,5"
	longLayout     = "One queue in each row"
	wideLayout     = "One queue in each column"

	byItsName  = "What its name says"
	skipped    = "Nothing: skip it"
	summedOver = "Parts to add up"
	jobLabel   = "A label of each job"
)

// labelOfColumn has the words for the columns of a file.
var labelOfColumn = map[string]string{
	"time": "Time", "date": "Date, beside a time of day", "timezone": "Time zone", "pool": "Pool", "queue": "Queue",
	"used_cu": "Used CUs", "actual_cu": "Actual CUs", "job_id": "Job ID", "bytes": "Bytes scanned",
	"status": "Job status", "account": "Account", "team": "Team", "start": "Job start", "end": "Job end",
	"cu": "Job size", "user": "User", "tres": "Slurm's AllocTRES", "suspended": "Slurm's suspended time",

	"BilledCost": "Billed cost", "ChargePeriodStart": "Period start", "ChargePeriodEnd": "Period end",
	"ResourceId": "Resource ID", "ResourceName": "Resource name", "ChargeCategory": "Charge category",
	"BillingCurrency": "Currency", "PricingQuantity": "Quantity", "PricingUnit": "Unit",
}

func columnLabel(column string) string { return cmp.Or(labelOfColumn[column], column) }

func textOption(key, label, hint string, set func(*usagefile.Options, string)) *fileOption {
	return &fileOption{field: field{Key: key, Label: label, Hint: hint, Kind: textField, Optional: true}, set: set}
}

func choiceOption(key, label string, choices []string, set func(*usagefile.Options, string)) *fileOption {
	return &fileOption{field: field{Key: key, Label: label, Kind: choiceField, Options: choices}, set: set}
}

func (o *fileOption) settling(option refusal.Option) *fileOption {
	o.settles = append(o.settles, option)
	return o
}

func (o *fileOption) shownAlways() *fileOption {
	o.usual = true
	return o
}

// isChosen is false for a field that is left at its default.
func (o *fileOption) isChosen() bool {
	return o.Value != "" && (o.Kind != choiceField || o.Value != o.Options[0])
}

func commaList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if trimmed := strings.TrimSpace(item); trimmed != "" {
			items = append(items, trimmed)
		}
	}
	return items
}

// tableOptions are those that any table can need.
func tableOptions() []*fileOption {
	orders := map[string]civil.DateOrder{dayFirst: civil.DayFirst, monthFirst: civil.MonthFirst}
	marks := map[string]string{decimalPoint: usagefile.DecimalPoint, decimalComma: usagefile.DecimalComma}
	return []*fileOption{
		textOption("timezone", "Time zone", "For times without an offset, such as Europe/Berlin.",
			func(o *usagefile.Options, zone string) { o.Timezone = zone },
		).settling(refusal.FileTimezone).shownAlways(),
		choiceOption("date_order", "Date order", []string{asTheFileShows, dayFirst, monthFirst},
			func(o *usagefile.Options, order string) { o.DateOrder = orders[order] },
		).settling(refusal.DateOrder),
		choiceOption("decimal", "Decimal mark", []string{asTheFileShows, decimalPoint, decimalComma},
			func(o *usagefile.Options, mark string) { o.Decimal = marks[mark] },
		).settling(refusal.DecimalMark),
		textOption("encoding", "Encoding", "For text that is not Unicode, such as gbk or windows-1252.",
			func(o *usagefile.Options, encoding string) { o.Encoding = encoding },
		).settling(refusal.FileEncoding),
		textOption("sheet", "Sheet", "The only sheet of a workbook to read.",
			func(o *usagefile.Options, sheet string) { o.Sheet = sheet },
		).settling(refusal.FileSheet),
		textOption("column", "Other columns or labels", "For those not listed above, as in queue=namespace.",
			func(o *usagefile.Options, list string) { o.Columns = append(o.Columns, commaList(list)...) },
		).settling(refusal.FileColumn),
		textOption("ignore", "Others to skip", "Columns or labels, with commas between.",
			func(o *usagefile.Options, list string) { o.Ignore = append(o.Ignore, commaList(list)...) },
		).settling(refusal.IgnoreColumn),
	}
}

func poolOption(hint string) *fileOption {
	set := func(o *usagefile.Options, pool string) { o.Pool = pool }
	return textOption("pool", "Pool", hint, set).settling(refusal.FilePool).shownAlways()
}

func factOptions() []*fileOption {
	return slices.Concat([]*fileOption{
		poolOption("If no column names one."),
		textOption("queue", "Queue", "If no column names one.",
			func(o *usagefile.Options, queue string) { o.Queue = queue },
		).shownAlways(),
		choiceOption("wide", "Layout", []string{longLayout, wideLayout},
			func(o *usagefile.Options, layout string) { o.Wide = layout == wideLayout },
		).settling(refusal.WideFile),
	}, tableOptions(), []*fileOption{
		textOption("sum_over", "Others to add up", "Columns or labels such as pod, with commas between.",
			func(o *usagefile.Options, list string) { o.SumOver = append(o.SumOver, commaList(list)...) },
		).settling(refusal.SumOver),
		textOption("from", "Jobs are listed from", "The time from which the file has all jobs.",
			func(o *usagefile.Options, from string) { o.From = from }),
		textOption("to", "Jobs are listed up to", "Running jobs count up to this time.",
			func(o *usagefile.Options, to string) { o.To = to }),
		textOption("tres", "Slurm resource", "What gives a job its size, such as gres/gpu.",
			func(o *usagefile.Options, tres string) { o.TRES = tres }),
	})
}

// billOptions begin with those that say what to compare. They are read by billRequest.
func billOptions() []*fileOption {
	unset := func(*usagefile.Options, string) {}
	return append([]*fileOption{
		textOption("month", "Month", "Like 2026-03. If empty, the last one.", unset).shownAlways(),
		textOption("account", "Account", "Only this account's pools.", unset).shownAlways(),
		poolOption("Only this pool. It gets the rows if the file names no resource."),
		textOption("tolerance", "Tolerance, in percent", "How much of our cost a pool may differ by.", unset).shownAlways(),
	}, tableOptions()...)
}

const (
	// headerKeyPrefix is followed by the header in base64, so that the key will do as an id.
	headerKeyPrefix = "holds-"
	// maxListedHeaders keeps a file with a column for each queue from filling the page.
	maxListedHeaders = 60
)

// headerOption asks what the column with a header holds.
func headerOption(header string, ofBill bool) *fileOption {
	choices := []string{byItsName}
	columnOfLabel := map[string]string{}
	for _, column := range usagefile.AssignableColumns(ofBill) {
		choices = append(choices, columnLabel(column))
		columnOfLabel[columnLabel(column)] = column
	}
	if !ofBill {
		choices = append(choices, summedOver, jobLabel)
	}
	key := headerKeyPrefix + base64.RawURLEncoding.EncodeToString([]byte(header))
	return choiceOption(key, header, append(choices, skipped), func(o *usagefile.Options, choice string) {
		switch choice {
		case skipped:
			o.Ignore = append(o.Ignore, header)
		case summedOver:
			o.SumOver = append(o.SumOver, header)
		case jobLabel:
			o.Labels = append(o.Labels, header)
		default:
			o.Columns = append(o.Columns, columnOfLabel[choice]+"="+header)
		}
	})
}
