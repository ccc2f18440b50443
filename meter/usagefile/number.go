package usagefile

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
	"poolmeter/meter"
)

// mark is a point or a comma. A file puts one before decimals, and may group thousands with the other.
type mark uint32

const (
	noMark mark = iota
	point
	comma
)

var markNames = [...]string{point: DecimalPoint, comma: DecimalComma}

// groupMark is what else may group thousands: a space of any width, or an apostrophe.
const groupMark = ` '’\x{a0}\x{202f}`

var (
	// Groups are threes, or twos as in India.
	withPoint = regexp.MustCompile(
		`^[-+]?(\d*|[1-9]\d{0,2}([,` + groupMark + `]\d\d\d?)*[,` + groupMark + `]\d{3})(\.\d*)?([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([.` + groupMark + `]\d{3})+)(,\d*)?([eE][-+]?\d+)?$`)

	dropGroupMarks = []string{" ", "", "'", "", "’", "", "\u00a0", "", "\u202f", ""}
	plainFromPoint = strings.NewReplacer(append([]string{",", ""}, dropGroupMarks...)...)
	plainFromComma = strings.NewReplacer(append([]string{".", "", ",", "."}, dropGroupMarks...)...)

	errOtherMark = errors.New("does not fit the decimal mark that was given")
	errTwoWays   = errors.New("is ambiguous: its mark may set off decimals or thousands")
)

// numberReader reads one file's values, and learns its decimal mark from those that can be read only one way.
type numberReader struct {
	table *table
	shown [comma + 1]bool
	// doubtful holds the first number with each mark that can be read both ways.
	doubtful [comma + 1]doubtfulNumber
}

type doubtfulNumber struct {
	text string
	line int
}

func (d doubtfulNumber) found() bool { return d.line != 0 }

func (d doubtfulNumber) refuse(f *file) error {
	return f.at(d.line, refusal.Invalid.Errorf("%q %w", d.text, errTwoWays).With(giveMark))
}

// read returns a value. If it also returns a mark, and that turns out to group thousands, the value is 1000 times that.
func (n *numberReader) read(text string, line int) (catalog.MilliCU, mark, error) {
	cu, err := meter.ParseCU(text)
	isPlain := err == nil
	if isPlain && n.knowsAllOfPoints() {
		return cu, noMark, nil
	}
	pointAt := strings.LastIndexByte(text, '.')
	hasThreeDecimals := len(text)-pointAt == len(".000")
	// The commonest numbers come first, and need no regular expression.
	switch {
	case isPlain && pointAt < 0:
		return cu, noMark, nil
	case isPlain && !hasThreeDecimals && n.table.inWorkbook:
		cu, err = readStored(text)
		return cu, noMark, err
	case isPlain && isTwoWayNumber(text):
		return cu, n.noteDoubtful(text, line), nil
	case isPlain && !n.table.inWorkbook && n.table.mark != comma:
		n.shown[point] = true
		return cu, noMark, nil
	case endsInLetter(text):
		return n.readWithUnit(text, line)
	case isTwoWayNumber(text):
		return n.readDoubtful(text, line)
	case isPlain && n.table.inWorkbook:
		return cu, noMark, nil
	}
	cu, err = n.readGrouped(text)
	return cu, noMark, err
}

// knowsAllOfPoints reports whether no plain number can teach it more. Either points set off decimals, or the file
// will be refused.
func (n *numberReader) knowsAllOfPoints() bool {
	return n.shown[point] && n.doubtful[point].found() && !n.table.inWorkbook
}

// isTwoWayNumber reports whether text is like 1.234 or 1,234, which may be a thousand times more than it seems.
func isTwoWayNumber(text string) bool {
	text = strings.TrimPrefix(text, "+")
	markAt := len(text) - len(".000")
	if markAt < 1 || markAt > 3 || text[0] == '0' || text[markAt] != '.' && text[markAt] != ',' {
		return false
	}
	for i := range len(text) {
		if i != markAt && (text[i] < '0' || text[i] > '9') {
			return false
		}
	}
	return true
}

// readStored reads a workbook's number, whose point says nothing of the mark in cells of text.
// A workbook stores the float nearest to what was typed, so 2.0005 can come as 2.0004999999999997.
func readStored(text string) (catalog.MilliCU, error) {
	const (
		trustedDecimals = 9 // A float has 15 digits, and a value up to 6 before its point.
		maxFloatLength  = 24
	)
	if len(text) > trustedDecimals && len(text) <= maxFloatLength {
		if stored, ok := new(big.Rat).SetString(text); ok {
			text = stored.FloatString(trustedDecimals)
		}
	}
	return meter.ParseCU(text)
}

func (n *numberReader) readDoubtful(text string, line int) (catalog.MilliCU, mark, error) {
	its := n.noteDoubtful(text, line)
	cu, err := meter.ParseCU(strings.Replace(text, ",", ".", 1))
	return cu, its, err
}

// noteDoubtful returns the mark of a number that reads two ways.
func (n *numberReader) noteDoubtful(text string, line int) mark {
	its := comma
	if strings.LastIndexByte(text, '.') >= 0 {
		its = point
	}
	if !n.doubtful[its].found() {
		n.doubtful[its] = doubtfulNumber{text: strings.Clone(text), line: line}
	}
	return its
}

// readGrouped reads a number that shows its decimal mark, if it has any mark.
func (n *numberReader) readGrouped(text string) (catalog.MilliCU, error) {
	plain, err := n.ungroup(text)
	if err != nil {
		return 0, err
	}
	return meter.ParseCU(plain)
}

// ungroup writes such a number with a point and no groups.
func (n *numberReader) ungroup(text string) (string, error) {
	var decimalMark mark
	var plain string
	switch {
	case withPoint.MatchString(text):
		decimalMark = point
		plain = plainFromPoint.Replace(text)
	case withComma.MatchString(text):
		decimalMark = comma
		plain = plainFromComma.Replace(text)
	default:
		return "", meter.ErrNotANumber
	}
	if strings.ContainsAny(text, ".,") {
		if n.table.mark != noMark && n.table.mark != decimalMark {
			return "", errOtherMark
		}
		n.shown[decimalMark] = true
	}
	return plain, nil
}

// decimalMark returns the file's decimal mark, or noMark if it has none or both.
func (n *numberReader) decimalMark() mark {
	anyDoubtful := n.doubtful[point].found() || n.doubtful[comma].found()
	switch {
	case n.table.mark != noMark:
		return n.table.mark
	case n.shown[point] && n.shown[comma]:
		return noMark
	case n.shown[point]:
		return point
	case n.shown[comma]:
		return comma
	case anyDoubtful && n.table.separator == ',':
		return point
	case anyDoubtful && n.table.inWorkbook && !n.doubtful[comma].found():
		return point
	}
	return noMark
}

// finish gives the file its decimal mark, and fails if that is in doubt and matters.
func (n *numberReader) finish(f *file) error {
	f.mark = n.decimalMark()
	f.DecimalMark = markNames[f.mark]
	// A cell that holds the number 1.234 is read just like one that holds that text.
	if n.table.inWorkbook && f.mark == comma && n.doubtful[point].found() {
		const cause = "%q is ambiguous beside text with a decimal comma; convert the cells of text to numbers"
		return f.at(n.doubtful[point].line, fmt.Errorf(cause, n.doubtful[point].text))
	}
	for _, doubtful := range []doubtfulNumber{n.doubtful[comma], n.doubtful[point]} {
		if f.mark == noMark && doubtful.found() {
			return doubtful.refuse(f)
		}
	}
	return nil
}
