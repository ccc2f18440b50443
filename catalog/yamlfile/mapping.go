package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"poolmeter/catalog"
)

// mapping reads the keys of one YAML mapping. It reports what is wrong and reads on, so that a refusal lists it all.
type mapping struct {
	place   catalog.Place
	entries []entry
	// known has the keys that were asked for. Any other is unknown.
	known []string
	// outline is nil unless files are being compared.
	outline *outline
}

// newMapping reports a node that is no mapping, and then reads it as an empty one.
func newMapping(place catalog.Place, node *yaml.Node) *mapping {
	if node.Kind != yaml.MappingNode {
		place.ReportOnLine(node.Line, "", "expected keys with values, like {key: value}, but found %s", describe(node))
		place.MarkAllUnreadable()
		return &mapping{place: place}
	}
	return &mapping{place: place, entries: entriesOf(node)}
}

// decodeMapping returns what decode makes of a node, and reports the keys that it did not ask for.
// It fills in the outline, which may be nil.
func decodeMapping[T any](place catalog.Place, node *yaml.Node, into *outline, decode func(*mapping) T) T {
	m := newMapping(place, node)
	m.outline = into
	decoded := decode(m)
	m.reportStrayKeys()
	return decoded
}

func (m *mapping) reportStrayKeys() {
	firstLines := map[string]int{}
	for _, e := range m.entries {
		if m.place.Full() {
			return
		}
		key := e.key.Value
		if firstLine, repeated := firstLines[key]; repeated {
			if !e.merged {
				m.place.ReportOnLine(e.key.Line, key, "key %s is repeated; it is first on line %d",
					catalog.Quote(key), firstLine)
			}
			continue
		}
		firstLines[key] = e.key.Line
		if !slices.Contains(m.known, key) {
			m.place.ReportOnLine(e.key.Line, key, "unknown key %s%s", catalog.Quote(key), m.hintForUnknown(e))
		}
	}
}

func (m *mapping) hintForUnknown(e entry) string {
	key := e.key.Value
	// YAML reads {price: 28,5} as a price of 28, and a key 5 with no value.
	isNumber := key != "" && strings.Trim(key, "0123456789.") == ""
	switch {
	case isNumber && isNull(e.value):
		return "; a comma ends a value here, so write numbers like 1234.5"
	case strings.Contains(key, ":"):
		return "; put a space after the colon"
	}
	if hint := catalog.Hint(key, m.known); hint != "" {
		return hint
	}
	return "; the keys here are " + strings.Join(m.known, ", ")
}

// describe says what a node holds, for a message.
func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "keys with values"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case isNull(node):
		return "nothing"
	}
	return catalog.Quote(node.Value)
}

// value returns a key's value, or nil if it is absent or empty.
func (m *mapping) value(key string) *yaml.Node {
	if !slices.Contains(m.known, key) {
		m.known = append(m.known, key)
	}
	e, found := findEntry(m.entries, key)
	if !found || isNull(e.value) {
		return nil
	}
	return e.value
}

// reject reports a key whose value cannot be used, unless that is known already.
func (m *mapping) reject(key, format string, args ...any) { m.rejectFor(nil, key, format, args...) }

// rejectFor is reject for a problem that a form can have too.
func (m *mapping) rejectFor(fault catalog.Fault, key, format string, args ...any) {
	if m.place.Readable(key) {
		m.place.Breaks(fault).Report(key, format, args...)
	}
	m.place.MarkUnreadable(key)
}

// require reports a key that is absent.
func (m *mapping) require(key string) {
	if m.value(key) == nil {
		m.rejectFor(catalog.MissingValue{}, key, "%s is required", key)
	}
}

// items returns the list under a key, if it is one and is not too long.
func (m *mapping) items(key string, maxItems int) []*yaml.Node {
	node := m.value(key)
	switch {
	case node == nil:
		return nil
	case node.Kind != yaml.SequenceNode:
		m.reject(key, "%s must be a list, like [a, b] or lines that start with a dash, not %s", key, describe(node))
		return nil
	case len(node.Content) > maxItems:
		err := fmt.Errorf("has %d entries, over the limit of %d", len(node.Content), maxItems)
		m.rejectFor(catalog.BadValue{Cause: err}, key, "%s %v", key, err)
		return nil
	}
	return node.Content
}

// The functions below would be methods of mapping if methods could have type parameters.

// noted returns a key's value, after adding it to the outline. parts has the outlines of what lies under the key.
func noted[T any](m *mapping, key string, value, fallback T, parts reading) T {
	if m.outline != nil {
		parts.node = m.value(key)
		parts.value = value
		parts.fallback = fallback
		m.outline.note(key, parts)
	}
	return value
}

// optional reads the single value under a key. It returns fallback for one that is absent or wrong.
func optional[T any](m *mapping, key string, parse parser[T], fallback T) T {
	node := m.value(key)
	if node == nil {
		return noted(m, key, fallback, fallback, reading{})
	}
	value, err := parseScalar(node, parse)
	if err != nil {
		m.rejectFor(catalog.BadValue{Cause: err}, key, "%s %v", key, err)
		return fallback
	}
	return noted(m, key, value, fallback, reading{})
}

// required is optional for a key that must be there.
func required[T any](m *mapping, key string, parse parser[T]) T {
	m.require(key)
	var zero T
	return optional(m, key, parse, zero)
}

// optionalPointer is optional with nil for a fallback.
func optionalPointer[T any](m *mapping, key string, parse parser[T]) *T {
	parseToPointer := func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}
	return optional(m, key, parseToPointer, nil)
}

// section reads the mapping under a key. It returns fallback if there is none.
func section[T any](m *mapping, key string, decode func(*mapping) T, fallback T) T {
	node := m.value(key)
	if node == nil {
		return noted(m, key, fallback, fallback, reading{})
	}
	inner := m.outline.child(node)
	value := decodeMapping(m.place.Section(key), node, inner, decode)
	return noted(m, key, value, fallback, reading{section: inner})
}

// scalars reads a list of single values.
func scalars[T any](m *mapping, key string, parse parser[T]) []T {
	var values []T
	var members []member
	for _, node := range m.items(key, catalog.MaxListItems) {
		value, err := parseScalar(followAlias(node), parse)
		if err != nil {
			m.place.Breaks(catalog.BadValue{Cause: err}).ReportOnLine(node.Line, key, "%s: %v", key, err)
			m.place.MarkUnreadable(key)
			continue
		}
		values = append(values, value)
		members = append(members, member{node: node, value: value})
	}
	return noted(m, key, values, nil, reading{members: members})
}

// list reads a list of mappings, each of which messages call a kind. Bad ones stay in it, so that the rules find each
// item at the index that it has in the file.
func list[T any](m *mapping, key, kind string, maxItems int, decode func(*mapping) T) []T {
	nodes := m.items(key, maxItems)
	values := slices.Grow([]T(nil), len(nodes))
	var items []*outline
	for i, node := range nodes {
		if m.place.Full() {
			break
		}
		node = followAlias(node)
		var name catalog.Name
		if e, ok := lookUp(node, "name"); ok {
			name = catalog.NameOf(e.value.Value)
		}
		item := m.outline.child(node)
		items = append(items, item)
		values = append(values, decodeMapping(m.place.Item(key, i, kind, name), node, item, decode))
	}
	return noted(m, key, values, nil, reading{items: items})
}

func parseScalar[T any](node *yaml.Node, parse parser[T]) (T, error) {
	var zero T
	if node.Kind != yaml.ScalarNode {
		return zero, fmt.Errorf("must be a single value, not %s", describe(node))
	}
	value, err := parse(strings.TrimSpace(node.Value))
	if err != nil {
		return zero, fmt.Errorf("%s %w", catalog.Quote(node.Value), err)
	}
	return value, nil
}
