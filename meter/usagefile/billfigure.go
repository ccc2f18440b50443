package usagefile

import (
	"strings"

	"poolmeter/internal/refusal"
	"poolmeter/meter"
)

// figureReader reads a bill's numbers. They are added up as they come, so one that reads two ways cannot wait for the
// file's end: it takes the decimal mark that the file has shown by then.
type figureReader struct {
	numberReader
	// taken is the decimal mark that such numbers were read with.
	taken mark
}

// learnFrom notes the decimal mark that a number shows.
func (n *figureReader) learnFrom(text string) {
	if !readsTwoWays(text) {
		_, _ = n.read(text, 0) // Only the note counts.
	}
}

func readsTwoWays(text string) bool {
	markAt := len(text) - len(".000")
	hasThreeDecimals := markAt > 0 && (text[markAt] == '.' || text[markAt] == ',')
	return hasThreeDecimals && isTwoWayNumber(strings.TrimPrefix(text, "-"))
}

func (n *figureReader) read(text string, line int) (meter.Figure, error) {
	figure, err := meter.ParseFigure(text)
	isPlain := err == nil
	switch {
	case isPlain && (n.table.inWorkbook || !strings.Contains(text, ".")):
		return figure, nil
	case readsTwoWays(text):
		return n.readTwoWays(text, line)
	case isPlain && n.table.mark != comma:
		n.shown[point] = true
		return figure, nil
	}
	plain, err := n.ungroup(text)
	if err != nil {
		return meter.Figure{}, err
	}
	return meter.ParseFigure(plain)
}

func (n *figureReader) readTwoWays(text string, line int) (meter.Figure, error) {
	n.noteDoubtful(text, line)
	if n.taken == noMark {
		n.taken = n.decimalMark()
	}
	switch n.taken {
	case point:
		return meter.ParseFigure(plainFromPoint.Replace(text))
	case comma:
		return meter.ParseFigure(plainFromComma.Replace(text))
	default:
		return meter.Figure{}, refusal.Invalid.Wrap(errTwoWays).With(giveMark)
	}
}

// finish fails if a later number showed another decimal mark than the one that was taken.
func (n *figureReader) finish(f *file) error {
	if n.taken == noMark || n.taken == n.decimalMark() {
		return nil
	}
	if n.doubtful[point].found() {
		return n.doubtful[point].refuse(f)
	}
	return n.doubtful[comma].refuse(f)
}
