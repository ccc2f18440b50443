package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// object reads the keys of one YAML mapping. It reports what is wrong and reads on, so that a refusal lists everything.
type object struct {
	place
	entries []entry
	known   []string
}

// readObject hands a mapping to read, then reports the keys that read did not ask for.
func readObject(at place, node *yaml.Node, read func(*object)) {
	if node.Kind != yaml.MappingNode {
		at.reportAt(node.Line, "", "expected keys with values, like {key: value}, but found %s", describe(node))
		at.unread[at.path] = true
		read(&object{place: at})
		return
	}
	o := &object{place: at, entries: entries(node)}
	read(o)
	firstLine := map[string]int{}
	for _, e := range o.entries {
		key := e.key.Value
		first, repeated := firstLine[key]
		switch {
		case o.full():
			return
		case repeated && !e.merged:
			o.reportAt(e.key.Line, key, "key %s is repeated; it is first on line %d", Quote(key), first)
		case !repeated && !slices.Contains(o.known, key):
			o.reportAt(e.key.Line, key, "unknown key %s%s", Quote(key), o.hintForKey(e))
		}
		if !repeated {
			firstLine[key] = e.key.Line
		}
	}
}

func (o *object) hintForKey(e entry) string {
	key := e.key.Value
	switch {
	case key != "" && strings.Trim(key, "0123456789.") == "" && isNull(e.value):
		return "; a comma ends a value here, so write numbers like 1234.5"
	case strings.Contains(key, ":"):
		return "; put a space after the colon"
	}
	if hint := Hint(key, o.known); hint != "" {
		return hint
	}
	return "; the keys here are " + strings.Join(o.known, ", ")
}

func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.MappingNode:
		return "keys with values"
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case isNull(node):
		return "nothing"
	}
	return Quote(node.Value)
}

// value returns a key's value, or nil if it is absent or empty.
func (o *object) value(key string) *yaml.Node {
	if !slices.Contains(o.known, key) {
		o.known = append(o.known, key)
	}
	if e := find(o.entries, func(e entry) bool { return e.key.Value == key }); e != nil && !isNull(e.value) {
		return e.value
	}
	return nil
}

// fail reports a key whose value cannot be used.
func (o *object) fail(key, format string, args ...any) {
	if o.has(key) {
		o.report(key, format, args...)
	}
	o.unread[o.path.key(key)] = true
}

// need reports whether a key is there, and is a problem if not.
func (o *object) need(key string) bool {
	if o.value(key) == nil {
		o.fail(key, "%s is required", key)
		return false
	}
	return true
}

// parser reads one scalar. Its errors read on from the quoted text, like "is not a number".
type parser[T any] func(string) (T, error)

func parseNode[T any](node *yaml.Node, parse parser[T]) (value T, err error) {
	if node.Kind != yaml.ScalarNode {
		return value, fmt.Errorf("must be a single value, not %s", describe(node))
	}
	if value, err = parse(strings.TrimSpace(node.Value)); err != nil {
		return value, fmt.Errorf("%s %w", Quote(node.Value), err)
	}
	return value, nil
}

func optional[T any](o *object, key string, parse parser[T], fallback T) T {
	node := o.value(key)
	if node == nil {
		return fallback
	}
	value, err := parseNode(node, parse)
	if err != nil {
		o.fail(key, "%s %v", key, err)
		return fallback
	}
	return value
}

func required[T any](o *object, key string, parse parser[T]) T {
	var zero T
	o.need(key)
	return optional(o, key, parse, zero)
}

// maybe returns nil for a key that is absent.
func maybe[T any](o *object, key string, parse parser[T]) *T {
	return optional(o, key, func(text string) (*T, error) {
		value, err := parse(text)
		return &value, err
	}, nil)
}

// nested reads the mapping under a key, if there is one.
func (o *object) nested(key string, read func(*object)) {
	if node := o.value(key); node != nil {
		readObject(place{o.findings, o.path.key(key), strings.TrimPrefix(o.subject+", "+key, ", ")}, node, read)
	}
}

func (o *object) items(key string, most int) []*yaml.Node {
	node := o.value(key)
	switch {
	case node == nil:
		return nil
	case node.Kind != yaml.SequenceNode:
		o.fail(key, "%s must be a list, like [a, b] or lines that start with a dash, not %s", key, describe(node))
		return nil
	case len(node.Content) > most:
		o.fail(key, "%s has %d entries, over the limit of %d", key, len(node.Content), most)
		return nil
	}
	return node.Content
}

// scalars reads a list of single values.
func scalars[T any](o *object, key string, parse parser[T]) []T {
	var values []T
	for _, node := range o.items(key, maxListItems) {
		if value, err := parseNode(resolve(node), parse); err == nil {
			values = append(values, value)
		} else {
			o.reportAt(node.Line, key, "%s: %v", key, err)
			o.unread[o.path.key(key)] = true
		}
	}
	return values
}

// objects reads a list of mappings. Bad ones keep their index, so that paths stay true.
func objects[T any](o *object, key, kind string, most int, read func(*object) T) []T {
	var values []T
	for i, node := range o.items(key, most) {
		if o.full() {
			break
		}
		node = resolve(node)
		var name Name
		if e := find(entries(node), func(e entry) bool { return e.key.Value == "name" }); e != nil {
			name = NameOf(e.value.Value)
		}
		readObject(o.enter(key, i, named(kind, name, i)), node, func(item *object) { values = append(values, read(item)) })
	}
	return values
}

func oneOf[T ~string](choices ...T) parser[T] {
	return func(text string) (T, error) {
		names := make([]string, len(choices))
		for i, choice := range choices {
			if strings.EqualFold(text, string(choice)) {
				return choice, nil
			}
			names[i] = string(choice)
		}
		return "", errors.New("is not one of " + strings.Join(names, ", ") + Hint(text, names))
	}
}
