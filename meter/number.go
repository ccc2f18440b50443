package meter

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"poolmeter/catalog"
)

// Why a value is refused. Each message follows the quoted text of the value.
var (
	ErrNotANumber = errors.New("is not a number")
	errNegative   = errors.New("is negative")
	errTooLarge   = fmt.Errorf("is above the limit of %d CUs", catalog.MaxCU)
)

// ParseCU reads a number such as 12.5 or 1.25e1, and rounds it half up to thousandths.
// It works on the digits, since a float would round 0.0005 by its binary neighbour.
func ParseCU(text string) (catalog.MilliCU, error) {
	if cu, ok := parseShortCU(text); ok {
		return cu, nil
	}
	negative := strings.HasPrefix(text, "-")
	if negative || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	digits, wholeDigits := leadingDecimal(text)
	if digits == "" || digits == "." {
		return 0, ErrNotANumber
	}
	if suffix := text[len(digits):]; suffix != "" {
		exponent, err := strconv.ParseInt(suffix[1:], 10, 16)
		if err != nil || suffix[0] != 'e' && suffix[0] != 'E' {
			return 0, ErrNotANumber
		}
		wholeDigits += int(exponent)
	}
	if negative && strings.Trim(digits, "0.") != "" {
		return 0, errNegative
	}
	return roundDigits(digits, wholeDigits+3)
}

// parseShortCU is a quick way for most numbers: up to five digits, and then perhaps a point and up to three more.
func parseShortCU(text string) (cu catalog.MilliCU, ok bool) {
	const mostWholeDigits = 5 // These stay below the limit.
	i := 0
	for ; i < len(text) && isDigit(text[i]); i++ {
		cu = 10*cu + 1000*catalog.MilliCU(text[i]-'0')
	}
	if i == 0 || i > mostWholeDigits {
		return 0, false
	}
	if i == len(text) {
		return cu, true
	}
	decimals := text[i+1:]
	worth := [...]catalog.MilliCU{100, 10, 1}
	if text[i] != '.' || len(decimals) > len(worth) {
		return 0, false
	}
	for place := range len(decimals) {
		if !isDigit(decimals[place]) {
			return 0, false
		}
		cu += worth[place] * catalog.MilliCU(decimals[place]-'0')
	}
	return cu, true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// ParseLiveCU is ParseCU for a live source, whose bad values are dropped and not refused. They are Unusable.
func ParseLiveCU(text string) catalog.MilliCU {
	cu, err := ParseCU(text)
	if err != nil {
		return Unusable
	}
	return cu
}

// leadingDecimal returns the digits that text starts with, with at most one point, and how many come before the point.
func leadingDecimal(text string) (digits string, wholeDigits int) {
	point := -1
	end := 0
	for ; end < len(text); end++ {
		c := text[end]
		if c == '.' && point < 0 {
			point = end
		} else if !isDigit(c) {
			break
		}
	}
	if point < 0 {
		return text[:end], end
	}
	return text[:end], point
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
		kept--
		if kept >= 0 {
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
