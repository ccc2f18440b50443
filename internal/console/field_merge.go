package console

import (
	"slices"
	"strings"
)

// isList reports whether the field's entries stand each for itself, so that two people's changes can both count.
func (f *field) isList() bool {
	hasAnItemALine := f.Kind == linesField && f.write != nil
	return f.Kind == datesField || f.Kind == daysField || f.Kind == namesField || hasAnItemALine
}

func (f *field) entriesOf(value string) []string {
	if f.HasLines() {
		return lines(value)
	}
	return (&field{Kind: f.Kind, Value: value}).Parts()
}

// merged returns the catalog's list with what the user added to the shown one, and without what they removed.
func (f *field) merged(shownValue, typedValue string) string {
	shown := f.entriesOf(shownValue)
	typed := f.entriesOf(typedValue)
	wasRemoved := func(entry string) bool { return slices.Contains(shown, entry) && !slices.Contains(typed, entry) }
	entries := slices.DeleteFunc(f.entriesOf(f.Was), wasRemoved)
	for _, entry := range typed {
		if !slices.Contains(shown, entry) && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	if f.HasLines() {
		return strings.Join(entries, "\n")
	}
	return strings.Join(entries, ", ")
}
