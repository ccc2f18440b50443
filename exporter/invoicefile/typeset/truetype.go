package typeset

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// gopdf embeds only single fonts with TrueType outlines, while most CJK fonts are collections or have CFF outlines.
// So the characters that a document borrows are packed into small fonts of that one kind.

// maxPackedRunes keeps a font's character map within its 16-bit length.
const maxPackedRunes = 4096

// maxTables is more than a real font has.
const maxTables = 64

const ascentUnits, descentUnits = 1900, -500

// record is a big-endian part of a font file.
type record []byte

func (r record) words(values ...int) record {
	for _, v := range values {
		r = binary.BigEndian.AppendUint16(r, uint16(v))
	}
	return r
}

func (r record) longs(values ...int) record {
	for _, v := range values {
		r = r.words(v>>16, v)
	}
	return r
}

func (r record) zeros(bytes int) record { return append(r, make([]byte, bytes)...) }

func (r record) padded() record { return slices.Clip(r).zeros(-len(r) & 3) }

// packTrueType makes a font of some sorted characters. Glyph 0 is blank, and the characters follow in order.
func packTrueType(runes []rune, glyphs map[rune]glyph) []byte {
	glyf, loca, hmtx := record{}, record{}.longs(0, 0), record{}.words(0, 0)
	var maxPoints, maxContours, maxAdvance int
	for _, r := range runes {
		s := newShape(glyphs[r].outline)
		encoded, left := s.encode()
		glyf = append(glyf, encoded...)
		loca, hmtx = loca.longs(len(glyf)), hmtx.words(glyphs[r].advanceUnits, left)
		maxPoints, maxContours, maxAdvance = max(maxPoints, len(s.points)), max(maxContours, len(s.ends)), max(maxAdvance, glyphs[r].advanceUnits)
	}
	const version, magic, name = 0x10000, 0x5F0F3CF5, "Borrowed"
	count := len(runes) + 1
	return assemble(map[string]record{
		"glyf": glyf, "loca": loca, "hmtx": hmtx, "cmap": characterMap(runes),
		"head": record{}.longs(version, version, 0, magic).words(3, unitsPerEm).zeros(16).words(-unitsPerEm, descentUnits, maxAdvance, ascentUnits, 0, 8, 2, 1, 0),
		"hhea": record{}.longs(version).words(ascentUnits, descentUnits, 0, maxAdvance, 0, 0, maxAdvance, 1).zeros(14).words(count),
		"maxp": record{}.longs(version).words(count, maxPoints, maxContours, 0, 0, 1).zeros(16),
		"name": append(record{}.words(0, 1, 18, 1, 0, 0, 6, len(name), 0), name...),
		"OS/2": record{}.words(0, unitsPerEm, 400, 5).zeros(60).words(ascentUnits, descentUnits, 0, ascentUnits, -descentUnits),
		"post": record{}.longs(3 * version).zeros(28),
		// gopdf copies the hinting tables whether or not they exist, so these hold a program that pushes a zero and pops it.
		"cvt ": record{}.words(0), "fpgm": {0xB0, 0, 0x21}, "prep": {0xB0, 0, 0x21},
	})
}

// characterMap has a range for each character: in format 4 up to U+FFFF, and in format 12 for all.
func characterMap(runes []rune) record {
	var codes, deltas []int
	wide := record{}.words(12, 0).longs(16+12*len(runes), 0, len(runes))
	for i, r := range runes {
		if wide = wide.longs(int(r), int(r), i+1); r < 0xFFFF {
			codes, deltas = append(codes, int(r)), append(deltas, i+1-int(r))
		}
	}
	codes, deltas = append(codes, 0xFFFF), append(deltas, 1)
	narrow := record{}.words(4, 16+8*len(codes), 0, 2*len(codes)).words(searchHints(len(codes), 2)...).
		words(codes...).words(0).words(codes...).words(deltas...).zeros(2 * len(codes))
	return slices.Concat(record{}.words(0, 2, 3, 1).longs(20).words(3, 10).longs(20+len(narrow)), narrow, wide)
}

func searchHints(entries, entryBytes int) []int {
	log := bits.Len(uint(entries)) - 1
	return []int{entryBytes << log, log, entryBytes*entries - entryBytes<<log}
}

func assemble(tables map[string]record) []byte {
	directory, body := record{}.longs(0x10000).words(len(tables)).words(searchHints(len(tables), 16)...), record{}
	for _, tag := range slices.Sorted(maps.Keys(tables)) {
		var checksum uint32
		for word := range slices.Chunk(tables[tag].padded(), 4) {
			checksum += binary.BigEndian.Uint32(word)
		}
		directory = append(directory, tag...).longs(int(checksum), 12+16*len(tables)+len(body), len(tables[tag]))
		body = append(body, tables[tag].padded()...)
	}
	return append(directory, body...)
}

// realign copies a file's first font with its tables at multiples of four bytes, or returns nil if they are not all there.
// sfnt insists on that, and the WenQuanYi and Arphic collections do not keep to it.
func realign(file []byte) []byte {
	long := func(at int) int {
		if at+4 > len(file) {
			return len(file)
		}
		return int(binary.BigEndian.Uint32(file[at:]))
	}
	start, tables := 0, map[string]record{}
	if bytes.HasPrefix(file, []byte("ttcf")) {
		start = long(12)
	}
	if long(start) != 0x10000 {
		return nil
	}
	for i := range min(long(start+4)>>16, maxTables) {
		entry := start + 12 + 16*i
		from, to := long(entry+8), long(entry+8)+long(entry+12)
		if entry+16 > len(file) || to > len(file) {
			return nil
		}
		tables[string(file[entry:entry+4])] = file[from:to]
	}
	if len(tables) == 0 {
		return nil
	}
	return assemble(tables)
}

// shape is an outline in TrueType's terms: closed contours of quadratic curves.
type shape struct {
	points  []fixed.Point26_6
	onCurve []byte
	ends    []int
}

func newShape(outline sfnt.Segments) *shape {
	s := &shape{}
	for i, segment := range outline {
		switch p := segment.Args; segment.Op {
		case sfnt.SegmentOpMoveTo, sfnt.SegmentOpLineTo:
			s.points, s.onCurve = append(s.points, p[0]), append(s.onCurve, 1)
		case sfnt.SegmentOpQuadTo:
			s.quadratic(p[0], p[1])
		case sfnt.SegmentOpCubeTo:
			s.cubic(s.points[len(s.points)-1], p[0], p[1], p[2], 2)
		}
		if i+1 == len(outline) || outline[i+1].Op == sfnt.SegmentOpMoveTo {
			s.ends = append(s.ends, len(s.points)-1)
		}
	}
	return s
}

func (s *shape) quadratic(control, to fixed.Point26_6) {
	s.points, s.onCurve = append(s.points, control, to), append(s.onCurve, 0, 1)
}

// cubic halves a curve some times, and draws each part as the quadratic one nearest to it.
func (s *shape) cubic(a, b, c, d fixed.Point26_6, halvings int) {
	if halvings == 0 {
		s.quadratic(fixed.Point26_6{X: (3*(b.X+c.X) - a.X - d.X) / 4, Y: (3*(b.Y+c.Y) - a.Y - d.Y) / 4}, d)
		return
	}
	ab, bc, cd := midpoint(a, b), midpoint(b, c), midpoint(c, d)
	abc, bcd := midpoint(ab, bc), midpoint(bc, cd)
	s.cubic(a, ab, abc, midpoint(abc, bcd), halvings-1)
	s.cubic(midpoint(abc, bcd), bcd, cd, d, halvings-1)
}

func midpoint(a, b fixed.Point26_6) fixed.Point26_6 {
	return fixed.Point26_6{X: (a.X + b.X) / 2, Y: (a.Y + b.Y) / 2}
}

// encode returns the glyph's entry, in which y runs up, and its left edge.
func (s *shape) encode() (entry record, leftUnits int) {
	if len(s.points) == 0 {
		return nil, 0
	}
	var xs, ys []int
	var xSteps, ySteps record
	var last fixed.Point26_6
	for _, p := range s.points {
		xs, ys = append(xs, int(p.X)), append(ys, int(-p.Y))
		xSteps, ySteps, last = xSteps.words(int(p.X-last.X)), ySteps.words(int(last.Y-p.Y)), p
	}
	head := record{}.words(len(s.ends), slices.Min(xs), slices.Min(ys), slices.Max(xs), slices.Max(ys)).words(s.ends...).words(0)
	return slices.Concat(head, s.onCurve, xSteps, ySteps).padded(), slices.Min(xs)
}
