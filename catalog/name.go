package catalog

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"poolmeter/internal/refusal"
)

// Key is a name as it is compared: without regard to case or to how accents are encoded.
type Key string

// Name is a name as it was written, with its key. The zero Name means none.
type Name struct {
	Text string
	Key  Key
}

// The rows that chargeback adds to a pool's queues. No queue may take these names.
var (
	Idle       = NameOf("(idle)")
	Unmetered  = NameOf("(unmetered)")
	Unassigned = NameOf("(unassigned)")
)

// NameOf makes a Name without checking the text. Imports call it for every row, so plain names take a short way.
func NameOf(text string) Name {
	if isOwnKey(text) {
		return Name{text, Key(text)}
	}
	text = strings.TrimSpace(text)
	isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
	if isASCII {
		return Name{text, Key(strings.ToLower(text))}
	}
	text = norm.NFC.String(text)
	return Name{text, Key(norm.NFC.String(cases.Fold().String(text)))}
}

// isOwnKey reports whether text is printable ASCII with no capital and no space, as most names are.
func isOwnKey(text string) bool {
	for _, c := range []byte(text) {
		if c <= ' ' || c > '~' || 'A' <= c && c <= 'Z' {
			return false
		}
	}
	return true
}

// ParseName accepts any printable text. Errors read on from the quoted text.
func ParseName(text string) (Name, error) {
	name := NameOf(text)
	switch {
	case name.Text == "":
		return Name{}, refusal.Invalid.Errorf("is empty")
	case strings.ContainsRune(text, utf8.RuneError):
		return Name{}, refusal.Invalid.Errorf("is not valid UTF-8: save the file as UTF-8")
	case utf8.RuneCountInString(name.Text) > maxNameLength:
		return Name{}, refusal.Invalid.Errorf("is longer than the limit of %d characters", maxNameLength)
	case !IsPrintable(name.Text):
		return Name{}, refusal.Invalid.Errorf("holds a character that is not printable")
	}
	return name, nil
}

// IsPrintable reports whether text has no control character, no line break, and nothing that turns text around.
func IsPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		if r <= '~' {
			return r < ' '
		}
		return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
	})
}

// ParseLabel is ParseName for text that may be empty.
func ParseLabel(text string) (Name, error) {
	if text == "" {
		return Name{}, nil
	}
	return ParseName(text)
}

// ParseQueueName is ParseName for queues.
func ParseQueueName(text string) (Name, error) {
	name, err := ParseName(text)
	if err != nil {
		return Name{}, err
	}
	if name.IsChargebackRow() {
		return Name{}, refusal.Invalid.Errorf("is reserved for a row of the chargeback")
	}
	return name, nil
}

// ParseTeam is ParseQueueName for a team, which may be empty.
func ParseTeam(text string) (Name, error) {
	if strings.TrimSpace(text) == "" {
		return Name{}, nil
	}
	return ParseQueueName(text)
}

// IsChargebackRow reports whether the name is Idle, Unmetered or Unassigned.
func (n Name) IsChargebackRow() bool {
	return n.Key == Idle.Key || n.Key == Unmetered.Key || n.Key == Unassigned.Key
}

// String returns the name as written.
func (n Name) String() string { return n.Text }

// Compare orders names by key.
func (n Name) Compare(other Name) int { return strings.Compare(string(n.Key), string(other.Key)) }

// Respell picks one of two spellings of a name. It picks the same whichever comes first, so that the order in which
// facts arrive does not show.
func (n Name) Respell(other Name) Name {
	if other.Text > n.Text {
		return other
	}
	return n
}
