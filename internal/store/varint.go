package store

import "encoding/binary"

func appendVarints(packed []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		packed = binary.AppendVarint(packed, number)
	}
	return packed
}

// varintReader reads what appendVarints wrote. After bad input it returns zeros, and finish fails.
type varintReader struct {
	packed []byte
	// offset is the place that is read next. Moving it is quicker than cutting the slice.
	offset  int
	damaged bool
}

func (r *varintReader) bytesLeft() int { return len(r.packed) - r.offset }

func (r *varintReader) more() bool { return r.bytesLeft() > 0 }

func (r *varintReader) next() int64 {
	var zigzag uint64
	rest := r.packed[r.offset:]
	// Most numbers take one byte or two.
	switch {
	case len(rest) > 0 && rest[0] < 0x80:
		zigzag = uint64(rest[0])
		r.offset++
	case len(rest) > 1 && rest[1] < 0x80:
		zigzag = uint64(rest[0]&0x7f) | uint64(rest[1])<<7
		r.offset += 2
	default:
		var size int
		zigzag, size = binary.Uvarint(rest)
		if size <= 0 {
			r.fail()
			return 0
		}
		r.offset += size
	}
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// count reads a number of things that take at least a byte each of what follows.
// A restored file can hold anything, so a count is not trusted just because its checksum fits.
func (r *varintReader) count() int {
	count := r.next()
	if count < 0 || count > int64(r.bytesLeft()) {
		r.fail()
		return 0
	}
	return int(count)
}

// bytes reads a length, and that many bytes, which it does not copy.
func (r *varintReader) bytes() []byte {
	length := r.count()
	if length == 0 {
		return nil
	}
	start := r.offset
	r.offset += length
	return r.packed[start:r.offset:r.offset]
}

func (r *varintReader) text() string { return string(r.bytes()) }

func (r *varintReader) fail() {
	r.damaged = true
	r.offset = len(r.packed)
}

// finish fails unless all input has been read, and was sound.
func (r *varintReader) finish() error {
	if r.damaged || r.more() {
		return errDamaged
	}
	return nil
}
