package yamlfile

import (
	"cmp"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"poolmeter/internal/refusal"
)

// Editor changes a catalog's text, and keeps its comments. What anchors, aliases and merge keys share is copied
// before it is changed, so an edit acts in one place only. It checks no rule: Read and Check the result.
type Editor struct {
	source   string
	document *yaml.Node
	err      error // of the first edit that failed
}

// Edit starts editing a catalog's text. Errors, here and in any edit, are returned by Text.
func Edit(text string) *Editor {
	document, err := parseTree(text)
	return &Editor{source: text, document: document, err: err}
}

// Text returns the edited catalog.
func (e *Editor) Text() (string, error) {
	if e.err != nil {
		return "", e.err
	}
	return encodeLike(e.source, e.document)
}

// Set puts a value under a key, or in the place of an item that exists. Mappings on the way are made as needed.
func (e *Editor) Set(at Location, value Value) {
	if value.node == nil {
		e.Remove(at)
		return
	}
	target, found := e.reach(at, addMissingKeys)
	if !found {
		return
	}
	old := target.node()
	e.unshareAll(old)
	replacement := commentedCopy(value.node)
	replacement.Line = old.Line
	replacement.HeadComment = old.HeadComment
	replacement.FootComment = old.FootComment
	takesOneLine := replacement.Kind == yaml.ScalarNode || replacement.Style == yaml.FlowStyle
	if takesOneLine {
		replacement.LineComment = cmp.Or(replacement.LineComment, old.LineComment)
	}
	target.put(replacement)
}

// Add appends an item to the list under a key, which is made if need be.
func (e *Editor) Add(list Location, item Value) {
	target, found := e.reach(list, addMissingKeys)
	if !found || item.node == nil {
		return
	}
	node := e.own(target, yaml.SequenceNode)
	if node == nil {
		e.err = refusal.Invalid.Errorf("%s is not a list", list)
		return
	}
	if len(node.Content) == 0 && node.LineComment == "" {
		node.Style = blockStyle
	}
	node.Content = append(node.Content, commentedCopy(item.node))
}

// Remove takes out a key, if it is there, or an item, which must be.
func (e *Editor) Remove(at Location) {
	target, found := e.reach(at, stopAtMissingKey)
	if !found {
		return
	}
	parent := target.parent
	first := target.index
	if parent.Kind == yaml.MappingNode {
		first-- // The key goes with its value.
	}
	for _, node := range parent.Content[first : target.index+1] {
		e.unshareAll(node)
	}
	parent.Content = slices.Delete(parent.Content, first, target.index+1)

	key := at[len(at)-1].key
	if _, stillMergedIn := lookUp(parent, key); stillMergedIn {
		// An empty value overrides it, and counts as absent.
		parent.Content = append(parent.Content, Text(key).node, newNull())
	}
	if len(parent.Content) == 0 {
		parent.Style = yaml.FlowStyle
	}
}

// slot is where a node is held, so that another can be put there.
type slot struct {
	parent *yaml.Node
	index  int
}

func (s slot) node() *yaml.Node { return s.parent.Content[s.index] }

func (s slot) put(node *yaml.Node) { s.parent.Content[s.index] = node }

// onMissingKey says what reach does about a key that the file lacks.
type onMissingKey int

const (
	addMissingKeys onMissingKey = iota
	stopAtMissingKey
)

// reach finds a location, and makes sure that nothing else shares the nodes on the way to it.
// A missing item is always an error.
func (e *Editor) reach(at Location, missing onMissingKey) (target slot, found bool) {
	if e.err != nil {
		return slot{}, false
	}
	if len(at) == 0 {
		e.err = errors.New("an edit needs a place in the catalog")
		return slot{}, false
	}
	target = slot{parent: e.document, index: 0}
	for depth, next := range at {
		if next.isItem() {
			target, found = e.enterItem(target, next)
		} else {
			// Go on toward a missing item, so that the error names it.
			add := missing == addMissingKeys || slices.ContainsFunc(at[depth:], step.isItem)
			parent := e.own(target, yaml.MappingNode)
			target, found = enterKey(parent, next.key, add)
			if parent != nil && !found {
				return slot{}, false
			}
		}
		if !found {
			e.err = refusal.Invalid.Errorf("the catalog has no %s", at[:depth+1])
			return slot{}, false
		}
	}
	return target, true
}

func (e *Editor) enterItem(list slot, wanted step) (slot, bool) {
	parent := e.own(list, yaml.SequenceNode)
	if parent == nil {
		return slot{}, false
	}
	for index, item := range parent.Content {
		if wanted.matches(index, followAlias(item)) {
			return slot{parent, index}, true
		}
	}
	return slot{}, false
}

// enterKey finds a key's value in a mapping, which may be nil. A key that is only merged in gets a copy of its own.
func enterKey(parent *yaml.Node, key string, addIfMissing bool) (slot, bool) {
	if parent == nil {
		return slot{}, false
	}
	for i := 0; i < len(parent.Content); i += 2 {
		if followAlias(parent.Content[i]).Value == key {
			return slot{parent, i + 1}, true
		}
	}
	value := newNull()
	if merged, ok := lookUp(parent, key); ok {
		value = expandedCopy(merged.value)
	} else if !addIfMissing {
		return slot{}, false
	}
	parent.Content = append(parent.Content, Text(key).node, value)
	return slot{parent, len(parent.Content) - 1}, true
}
