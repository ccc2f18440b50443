package meter

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"poolmeter/catalog"
)

// Why a value is refused. Each reads on from the quoted text.
var (
	ErrNotANumber = errors.New("is not a number")
	errNegative   = errors.New("is negative")
	errTooLarge   = fmt.Errorf("is above the limit of %d CUs", catalog.MaxCU)
)

// ParseCU reads a number such as 12.5 or 1.25e1, and rounds it half up to thousandths.
// It works on the digits, since a float would round 0.0005 by its binary neighbour.
func ParseCU(text string) (catalog.MilliCU, error) {
	negative := strings.HasPrefix(text, "-")
	if negative || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	end, point := 0, -1
	for ; end < len(text); end++ {
		if c := text[end]; c == '.' && point < 0 {
			point = end
		} else if c < '0' || c > '9' {
			break
		}
	}
	digits, wholeDigits := text[:end], point
	if point < 0 {
		wholeDigits = end
	}
	if digits == "" || digits == "." {
		return 0, ErrNotANumber
	}
	if end < len(text) {
		exponent, err := strconv.ParseInt(text[end+1:], 10, 16)
		if err != nil || text[end] != 'e' && text[end] != 'E' {
			return 0, ErrNotANumber
		}
		wholeDigits += int(exponent)
	}
	if negative && strings.Trim(digits, "0.") != "" {
		return 0, errNegative
	}
	return roundDigits(digits, wholeDigits+3)
}

// roundDigits reads the first kept digits as a whole number, and rounds it by the next one.
func roundDigits(digits string, kept int) (catalog.MilliCU, error) {
	limit := catalog.MaxCU.Milli()
	var value catalog.MilliCU
	for i := 0; kept >= 0 && value <= limit; i++ {
		var digit catalog.MilliCU
		if i < len(digits) {
			if digits[i] == '.' {
				continue
			}
			digit = catalog.MilliCU(digits[i] - '0')
		}
		if kept--; kept >= 0 {
			value = value*10 + digit
		} else if digit >= 5 {
			value++
		}
	}
	if value > limit {
		return 0, errTooLarge
	}
	return value, nil
}
