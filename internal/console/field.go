package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
	"poolmeter/internal/refusal"
)

// fieldKind says how a field is entered and written.
type fieldKind string

const (
	textField   fieldKind = "text"
	numberField fieldKind = "number"
	dateField   fieldKind = "date"
	timeField   fieldKind = "time"
	datesField  fieldKind = "dates"
	choiceField fieldKind = "choice"
	periodField fieldKind = "period"
	daysField   fieldKind = "days"
	// linesField is text in several lines, and namesField a list with a line for each name.
	linesField fieldKind = "lines"
	namesField fieldKind = "names"
)

var weekdays = []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}

// field is one key of the catalog as an input. The catalog's own parser judges what is typed.
type field struct {
	// Key is the path below the edited item, such as subscription/cu.
	Key, Label, Hint, Unit string
	// Group, if set, is the heading that comes before the field.
	Group    string
	Kind     fieldKind
	Options  []string
	Optional bool
	// Long gives it several lines.
	Long bool
	// OptionLabels has the words for those options that need some, and for "".
	OptionLabels map[string]string
	// Wide gives the field a row of its own.
	Wide bool
	// Aside is true for a field that is no key of the catalog, but says how the edit is made.
	Aside bool
	// write, if set, turns what was typed into the key's value, in the place of the kind's own way.
	write func(typed string) yamlfile.Value
	// plainPair, if set, rewrites the numbers that were typed in a line such as "10,000: 0,05".
	plainPair func(key, value string, in catalog.Currency) (string, string, error)
	// show, if set, is the reverse of write. It takes the item that has the key.
	show func(*yamlfile.Document, yamlfile.Location) string
	// Placeholder is the value that counts while the field is empty.
	Placeholder string
	// Was is the value in the catalog, and Value what the user made of it.
	Was, Value string
	Problems   []string
	Focus      bool
}

// ID is the field's id in the page.
func (f *field) ID() string { return "field-" + strings.ReplaceAll(f.Key, "/", "-") }

// Parts are the values of the field's inputs.
func (f *field) Parts() []string {
	if f.Kind == periodField {
		start, end, _ := strings.Cut(f.Value, "-")
		return []string{start, end}
	}
	var parts []string
	for part := range strings.SplitSeq(f.Value, ",") {
		// Spaces part dates too, but a calendar's name may have some.
		if strings.ContainsFunc(part, unicode.IsLetter) {
			parts = append(parts, strings.TrimSpace(part))
		} else {
			parts = append(parts, strings.Fields(part)...)
		}
	}
	return parts
}

// HasLines reports whether the field takes several lines.
func (f *field) HasLines() bool { return f.Kind == linesField || f.Kind == namesField }

// OptionLabel is what a choice calls an option.
func (f *field) OptionLabel(option string) string {
	return cmp.Or(f.OptionLabels[option], option, "None")
}

// lines returns the lines that hold something, without the space around them.
func lines(text string) []string {
	var found []string
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			found = append(found, trimmed)
		}
	}
	return found
}

// errInField is the refusal of a form in which a field says what is wrong.
var errInField = refusal.Invalid.Errorf("a field cannot be read")

// refuse notes a problem that the catalog's rules do not know of.
func (f *field) refuse(format string, args ...any) error {
	f.Problems = append(f.Problems, fmt.Sprintf(format, args...))
	f.Focus = true
	return errInField
}

// Has reports whether a box of the field is ticked.
func (f *field) Has(option string) bool { return slices.Contains(f.Parts(), option) }

// wasPrefix begins the name under which a form posts the value that a field had when it was shown.
const wasPrefix = "was:"

// read takes what was typed. A field that was left alone follows the catalog, which may have changed since.
func (f *field) read(posted url.Values) {
	separator := ", "
	if f.Kind == periodField {
		separator = "-"
	}
	// A browser ends lines in its own way.
	tidy := func(text string) string { return strings.Join(lines(text), "\n") }
	typed := tidy(strings.Join(posted[f.Key], separator))
	wasShown := posted.Has(wasPrefix + f.Key)
	shown := tidy(posted.Get(wasPrefix + f.Key))
	switch {
	case wasShown && shown == typed:
		f.Value = f.Was
	case wasShown && shown != tidy(f.Was) && f.isList():
		f.Value = f.merged(shown, typed)
	default:
		f.Value = typed
	}
}

// yamlValue is the zero Value for an empty field, and for all seven days. That leaves the key out.
func (f *field) yamlValue() yamlfile.Value {
	switch {
	case f.Kind == daysField && len(f.Parts()) < len(weekdays):
		return yamlfile.Texts(f.Parts()...)
	case f.Kind == daysField || f.Value == "":
		return yamlfile.Value{}
	case f.write != nil:
		return f.write(f.Value)
	case f.Kind == namesField:
		return yamlfile.Texts(lines(f.Value)...)
	case f.Kind == datesField:
		return yamlfile.Texts(f.Parts()...)
	case f.Kind == numberField || f.Kind == dateField:
		return yamlfile.Literal(f.Value)
	}
	return yamlfile.Text(f.Value)
}

// concerns reports whether a problem is about this key: here, or in an item that the edit has put in the wrong.
func (f *field) concerns(path catalog.Path) bool {
	if f.HasLines() && strings.Contains(string(path), "/"+f.Key+"/") {
		return true
	}
	withoutIndex := strings.TrimRight(string(path), "/0123456789")
	return strings.HasSuffix(withoutIndex, "/"+f.Key)
}

func nameField() *field { return &field{Key: "name", Label: "Name", Kind: textField} }

// newPeriodField offers the times of day that are some minutes apart.
func newPeriodField(zone *civil.Zone, minutesApart int, was string) *field {
	f := &field{
		Key: "period", Label: "Period", Kind: periodField, Was: was,
		Hint: "In " + zone.String() + ". It may wrap midnight.",
	}
	for minute := 0; minute <= 24*60; minute += minutesApart {
		f.Options = append(f.Options, fmt.Sprintf("%02d:%02d", minute/60, minute%60))
	}
	return f
}

func newDaysField(was catalog.Weekdays) *field {
	f := &field{Key: "days", Label: "Days", Kind: daysField, Options: weekdays, Was: was.String()}
	if was == catalog.EveryDay {
		f.Was = strings.Join(weekdays, ", ")
	}
	return f
}

func newExceptField(was catalog.Exceptions) *field {
	return &field{
		Key: "except", Label: settingLabel("except"), Kind: datesField, Optional: true,
		Was:  strings.Join(was.Entries(), ", "),
		Hint: "Shared calendars by name, and dates as YYYY-MM-DD, with commas between.",
	}
}

// newLastDateField is the optional end of a subscription or a schedule.
func newLastDateField(key, label string, was civil.Date) *field {
	f := &field{Key: key, Label: label, Kind: dateField, Optional: true, Hint: "If empty, it has no end."}
	if was != civil.NoEnd {
		f.Was = was.String()
	}
	return f
}

// cuInput prints CUs as they are typed: without commas, and empty for no limit.
func cuInput(cu catalog.CU) string {
	if cu == catalog.Unlimited {
		return ""
	}
	return fmt.Sprint(int64(cu))
}

type fields []*field

func (all fields) areEmpty() bool {
	return !slices.ContainsFunc(all, func(f *field) bool { return f.Value != "" })
}

// setIn writes the fields that changed, so that a key which was left out stays so and keeps following its default.
func (all fields) setIn(editor *yamlfile.Editor, item yamlfile.Location) {
	for _, f := range all {
		if f.Value != f.Was && !f.Aside {
			editor.Set(item.Path(f.Key), f.yamlValue())
		}
	}
}

// showFrom gives the fields the values of an item, as the file has them.
func (all fields) showFrom(document *yamlfile.Document, item yamlfile.Location) {
	for _, f := range all {
		if !f.Aside {
			f.Was = f.writtenIn(document, item)
		}
	}
}

func (f *field) writtenIn(document *yamlfile.Document, item yamlfile.Location) string {
	if f.show != nil {
		return f.show(document, item)
	}
	written := document.Written(item.Path(f.Key))
	// A file may spell a date in ways that a browser's date input would drop.
	if date, err := civil.ParseDate(written, civil.UnknownOrder); f.Kind == dateField && err == nil {
		return date.String()
	}
	return written
}

// item returns the fields as one item of a list.
func (all fields) item() yamlfile.Value {
	var entries []yamlfile.Field
	for _, f := range all {
		if !f.Aside {
			entries = append(entries, yamlfile.Field{Key: f.Key, Value: f.yamlValue()})
		}
	}
	return yamlfile.Nested(entries...)
}

// addTo writes the fields as a new item of a list.
func (all fields) addTo(editor *yamlfile.Editor, list yamlfile.Location) {
	editor.Add(list, all.item())
}
