package store

import (
	"encoding/binary"
	"errors"
	"fmt"

	"poolmeter/catalog/civil"
)

// encodeArgument turns the types that the driver does not know into those that it does.
func encodeArgument(arg any) any {
	switch arg := arg.(type) {
	case orNull:
		if civil.Instant(arg) == civil.Never {
			return nil
		}
		return int64(arg)
	case []int64:
		packed := make([]byte, 0, 4*len(arg))
		for _, n := range arg {
			packed = binary.AppendVarint(packed, n)
		}
		return packed
	}
	return arg
}

// decodeInto is the reverse of encodeArgument.
func decodeInto(dest any) any {
	switch dest := dest.(type) {
	case *civil.Instant:
		return (*instantColumn)(dest)
	case *[]int64:
		return (*arrayColumn)(dest)
	}
	return dest
}

// instantColumn reads NULL as civil.Never.
type instantColumn civil.Instant

func (c *instantColumn) Scan(source any) error {
	switch source := source.(type) {
	case nil:
		*c = instantColumn(civil.Never)
	case int64:
		*c = instantColumn(source)
	default:
		return fmt.Errorf("a time is stored as %T", source)
	}
	return nil
}

type arrayColumn []int64

var errDamaged = errors.New("the stored data is damaged")

func (c *arrayColumn) Scan(source any) error {
	packed, _ := source.([]byte) // The driver returns an empty BLOB as nil.
	for *c = nil; len(packed) > 0; {
		n, size := binary.Varint(packed)
		if size <= 0 {
			return errDamaged
		}
		*c, packed = append(*c, n), packed[size:]
	}
	return nil
}
