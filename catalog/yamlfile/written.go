package yamlfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// This file reads values as a file has them, with no default filled in, which is how a form shows them.

// find returns the node at a location, or nil.
func (d *Document) find(at Location) *yaml.Node {
	node := d.root
	for _, next := range at {
		if node = next.follow(node); node == nil || isNull(node) {
			return nil
		}
	}
	return node
}

// follow returns the value or item that the step leads to, or nil.
func (s step) follow(parent *yaml.Node) *yaml.Node {
	if !s.isItem() {
		found, _ := lookUp(parent, s.key)
		return found.value
	}
	for index, item := range parent.Content {
		if s.matches(index, followAlias(item)) {
			return followAlias(item)
		}
	}
	return nil
}

// Has reports whether the file has a value at a location.
func (d *Document) Has(at Location) bool { return d.find(at) != nil }

// Written returns the value at a location, or "" if there is none. A list has a line for each entry, and a mapping
// has a line "key: value" for each key.
func (d *Document) Written(at Location) string {
	node := d.find(at)
	if node == nil {
		return ""
	}
	var lines []string
	switch node.Kind {
	case yaml.SequenceNode:
		for _, entry := range node.Content {
			lines = append(lines, followAlias(entry).Value)
		}
	case yaml.MappingNode:
		for _, e := range entriesOf(node) {
			lines = append(lines, e.key.Value+": "+e.value.Value)
		}
	default:
		return strings.TrimSpace(node.Value)
	}
	return strings.Join(lines, "\n")
}

// Items returns the locations of the items of a list.
func (d *Document) Items(parent Location, list string) []Location {
	node := d.find(parent.Key(list))
	if node == nil {
		return nil
	}
	items := make([]Location, len(node.Content))
	for i := range items {
		items[i] = parent.Index(list, i)
	}
	return items
}

// Path goes down some keys with slashes between them, such as subscription/cu.
func (l Location) Path(path string) Location {
	for key := range strings.SplitSeq(path, "/") {
		l = l.Key(key)
	}
	return l
}

// Nested is Fields for keys that may name a section first, such as subscription/cu. It leaves out an empty section.
func Nested(fields ...Field) Value {
	var top []Field
	inSection := map[string][]Field{}
	for _, field := range fields {
		section, key, nested := strings.Cut(field.Key, "/")
		if !nested {
			top = append(top, field)
		} else if field.Value.node != nil {
			inSection[section] = append(inSection[section], Field{Key: key, Value: field.Value})
			top = slices.DeleteFunc(top, func(earlier Field) bool { return earlier.Key == section })
			top = append(top, Field{Key: section, Value: Fields(inSection[section]...)})
		}
	}
	return Fields(top...)
}

// List is a list with a line for each item.
func List(items ...Value) Value {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		node.Content = append(node.Content, item.node)
	}
	return Value{node}
}

// WithComment puts a comment at the end of a value's line.
func (v Value) WithComment(comment string) Value {
	node := *v.node
	node.LineComment = "# " + comment
	return Value{&node}
}

// InBlock gives each key of a mapping a line, as suits an item that will hold lists.
func (v Value) InBlock() Value {
	node := *v.node
	node.Style = blockStyle
	return Value{&node}
}
