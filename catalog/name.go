package catalog

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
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

// NameOf makes a Name without checking the text.
func NameOf(text string) Name {
	if isFolded(text) {
		return Name{text, Key(text)}
	}
	text = strings.TrimSpace(text)
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return Name{text, Key(strings.ToLower(text))}
	}
	text = norm.NFC.String(text)
	return Name{text, Key(norm.NFC.String(cases.Fold().String(text)))}
}

// isFolded reports whether text is printable ASCII with no capital and no space, as most names are.
func isFolded(text string) bool {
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
		return Name{}, errors.New("is empty")
	case strings.ContainsRune(text, utf8.RuneError):
		return Name{}, errors.New("is not valid UTF-8: save the file as UTF-8")
	case utf8.RuneCountInString(name.Text) > maxNameLength:
		return Name{}, fmt.Errorf("is longer than the limit of %d characters", maxNameLength)
	case strings.ContainsFunc(name.Text, unprintable):
		return Name{}, errors.New("holds a character that is not printable")
	}
	return name, nil
}

func unprintable(r rune) bool {
	return r < ' ' || r > '~' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// ParseQueueName is ParseName for queues.
func ParseQueueName(text string) (Name, error) {
	name, err := ParseName(text)
	if name.IsChargebackRow() {
		return Name{}, errors.New("is reserved for a row of the chargeback")
	}
	return name, err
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
func (n Name) Compare(o Name) int { return strings.Compare(string(n.Key), string(o.Key)) }

// Respell picks one of two spellings of a name, the same whichever comes first.
func (n Name) Respell(o Name) Name {
	if o.Text > n.Text {
		return o
	}
	return n
}

// Quote quotes users' text for a message, and cuts it short if it is long.
func Quote(text string) string {
	const most = 60
	if utf8.RuneCountInString(text) > most {
		return fmt.Sprintf("%.*q...", most, text)
	}
	return fmt.Sprintf("%q", text)
}

// Hint returns "; did you mean ...?" for the choice that text is a likely misspelling of, or else nothing.
func Hint(text string, choices []string) string {
	if len(text) > 4*maxNameLength {
		return ""
	}
	hint, bestDistance := "", max(2, utf8.RuneCountInString(text)/3)+1
	for _, choice := range choices {
		if distance := levenshtein.ComputeDistance(strings.ToLower(text), strings.ToLower(choice)); distance < bestDistance {
			hint, bestDistance = fmt.Sprintf("; did you mean %q?", choice), distance
		}
	}
	return hint
}
