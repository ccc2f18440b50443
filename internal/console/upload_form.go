package console

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
	"poolmeter/meter/usagefile"
)

// optionsForm says how to read one upload.
type optionsForm struct {
	ofBill bool
	// Headers has a field for each of the file's columns.
	Headers []*fileOption
	others  []*fileOption
}

func newOptionsForm(ofBill bool, chosen url.Values) *optionsForm {
	f := &optionsForm{ofBill: ofBill, others: factOptions()}
	if ofBill {
		f.others = billOptions()
	}
	for _, key := range slices.Sorted(maps.Keys(chosen)) {
		encoded, isHeader := strings.CutPrefix(key, headerKeyPrefix)
		header, err := base64.RawURLEncoding.DecodeString(encoded)
		if isHeader && err == nil {
			f.Headers = append(f.Headers, headerOption(string(header), ofBill))
		}
	}
	for _, option := range f.all() {
		option.read(chosen)
	}
	f.Headers = slices.DeleteFunc(f.Headers, func(o *fileOption) bool { return !o.isChosen() })
	return f
}

func (f *optionsForm) all() []*fileOption { return slices.Concat(f.Headers, f.others) }

// chosen returns what differs from the defaults.
func (f *optionsForm) chosen() url.Values {
	chosen := url.Values{}
	for _, option := range f.all() {
		if option.isChosen() {
			chosen.Set(option.Key, option.Value)
		}
	}
	return chosen
}

func (f *optionsForm) options() usagefile.Options {
	var options usagefile.Options
	for _, option := range f.all() {
		if option.isChosen() {
			option.set(&options, option.Value)
		}
	}
	return options
}

// Usual returns the fields in plain sight.
func (f *optionsForm) Usual() []*fileOption {
	return slices.DeleteFunc(slices.Clone(f.others), (*fileOption).isRare)
}

// Rare returns the fields that are folded away.
func (f *optionsForm) Rare() []*fileOption {
	return slices.DeleteFunc(slices.Clone(f.others), func(o *fileOption) bool { return !o.isRare() })
}

func (o *fileOption) isRare() bool { return !o.usual && !o.isChosen() && len(o.Problems) == 0 }

// Field is for the template that shows any field.
func (o *fileOption) Field() *field { return &o.field }

// listHeaders gives each of the file's columns a field, in the file's order. A choice about any other stays too.
func (f *optionsForm) listHeaders(heads []usagefile.Head) {
	var listed []*fileOption
	for _, head := range heads {
		for i, header := range head.Headers {
			if header == "" || len(listed) == maxListedHeaders || optionOfHeader(listed, header) != nil {
				continue
			}
			option := cmp.Or(optionOfHeader(f.Headers, header), headerOption(header, f.ofBill))
			option.Hint = columnHint(head, i)
			listed = append(listed, option)
		}
	}
	for _, option := range f.Headers {
		if !slices.Contains(listed, option) {
			listed = append(listed, option)
		}
	}
	f.Headers = listed
}

func optionOfHeader(options []*fileOption, header string) *fileOption {
	i := slices.IndexFunc(options, func(o *fileOption) bool { return o.Label == header })
	if i < 0 {
		return nil
	}
	return options[i]
}

// columnHint says what a column was taken for, and what its first cell holds.
func columnHint(head usagefile.Head, position int) string {
	var hints []string
	header := head.Headers[position]
	for _, source := range head.Columns {
		if source.Header == header {
			hints = append(hints, "Read as: "+columnLabel(source.Column)+".")
		}
	}
	if slices.Contains(head.SkippedColumns, header) {
		hints = append(hints, "Skipped.")
	}
	if position < len(head.FirstRow) && head.FirstRow[position] != "" {
		hints = append(hints, "First: "+catalog.Quote(head.FirstRow[position]))
	}
	return strings.Join(hints, " ")
}

// fieldLink leads from a refusal to the field that can settle it.
type fieldLink struct{ Purpose, Text, ID string }

// pointTo marks the field of each remedy, and returns the links to them.
func (f *optionsForm) pointTo(remedies []refusal.Remedy) []fieldLink {
	var links []fieldLink
	for _, remedy := range remedies {
		column, header := columnAndHeader(remedy)
		purpose := capital(remedy.Purpose)
		choice := map[refusal.Option]string{refusal.SumOver: summedOver, refusal.IgnoreColumn: skipped}[remedy.Option]
		if remedy.Option == refusal.FileColumn {
			choice = columnLabel(column)
			purpose = "If a column holds “" + choice + "”"
		}
		namesNoHeader := remedy.Option == refusal.FileColumn && header == anyHeader
		ofHeader := optionOfHeader(f.Headers, header)
		i := slices.IndexFunc(f.others, func(o *fileOption) bool { return slices.Contains(o.settles, remedy.Option) })
		switch {
		case choice != "" && ofHeader != nil:
			ofHeader.Problems = append(ofHeader.Problems, purpose+", choose “"+choice+"”.")
			links = append(links, fieldLink{Purpose: purpose, Text: "choose “" + choice + "” for " + header, ID: ofHeader.ID()})
		case namesNoHeader && len(f.Headers) > 0:
			links = append(links, fieldLink{Purpose: purpose, Text: "choose that for it", ID: f.Headers[0].ID()})
		case i >= 0:
			option := f.others[i]
			option.Problems = append(option.Problems, purpose+", set this.")
			links = append(links, fieldLink{Purpose: purpose, Text: "set “" + option.Label + "”", ID: option.ID()})
		}
	}
	return links
}

// anyHeader is what a remedy has where it cannot tell which header is meant.
const anyHeader = "HEADER"

// columnAndHeader takes a remedy's value apart. It is a header or COLUMN=HEADER, and may be in quotes.
func columnAndHeader(remedy refusal.Remedy) (column, header string) {
	value, err := strconv.Unquote(remedy.Value)
	if err != nil {
		value = remedy.Value
	}
	if remedy.Option != refusal.FileColumn {
		return "", value
	}
	column, header, _ = strings.Cut(value, "=")
	return column, header
}
