package catalog

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseTree returns the root of the one YAML document in text.
func parseTree(text string) (*yaml.Node, error) {
	// The parser takes 160 bytes for each value before any can be counted.
	entries := 0
	for _, mark := range []string{"\n", "\r", ",", "[", "{", "- ", "? "} {
		entries += strings.Count(text, mark)
	}
	if entries -= strings.Count(text, "\r\n"); entries > maxEntries {
		return nil, fmt.Errorf("the catalog is over the limit of %d lines and entries", maxEntries)
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, explainSyntax(err, text)
		}
		if content := document.Content[0]; !isNull(content) {
			if root != nil {
				return nil, fmt.Errorf("line %d: a second YAML document starts here, but a catalog is one", document.Line)
			}
			root = content
		}
	}
	if root == nil {
		return nil, errors.New("the file is empty: a catalog needs at least currency and timezone")
	}
	if expandedSize(root, map[*yaml.Node]int{}) > maxValues {
		return nil, fmt.Errorf("with its aliases expanded, the catalog is over the limit of %d values", maxValues)
	}
	return root, nil
}

var (
	lineEnd = regexp.MustCompile(`\r\n?|\n`)
	// What pasting and typing leave behind, and the YAML parser reports only by its effects.
	syntaxHints = []struct {
		pattern *regexp.Regexp
		hint    string
	}{
		{regexp.MustCompile(`^ *\t\s*[^\s#]`), "is indented with a tab: use spaces"},
		{regexp.MustCompile("^```"), "is a Markdown code fence: remove it"},
		{regexp.MustCompile(`^[^#]*\x{a0}`), "has a no-break space: type a plain space"},
		{regexp.MustCompile(`^[-\s]*\w+：`), "has a full-width colon: type a plain colon and a space"},
		{regexp.MustCompile(`^[-\s]*\w+:[^\s]`), "has no space after its colon"},
	}
)

func explainSyntax(err error, text string) error {
	message := "not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: ")
	for i, line := range lineEnd.Split(text, -1) {
		for _, h := range syntaxHints {
			if h.pattern.MatchString(line) {
				return fmt.Errorf("%s (line %d %s)", message, i+1, h.hint)
			}
		}
	}
	return errors.New(message)
}

// expandedSize counts nodes as if aliases were written out, without writing them out. It stops above maxValues.
func expandedSize(node *yaml.Node, sizes map[*yaml.Node]int) int {
	node = resolve(node)
	if node.Anchor != "" {
		if size, ok := sizes[node]; ok {
			return size
		}
		sizes[node] = maxValues + 1 // An anchor that contains itself has no end.
	}
	// Long text counts as several values, or aliases could multiply it for free.
	size := 1 + len(node.Value)/100
	for _, child := range node.Content {
		size = min(size+expandedSize(child, sizes), maxValues+1)
	}
	if node.Anchor != "" {
		sizes[node] = size
	}
	return size
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// entry is one key of a mapping.
type entry struct {
	key, value *yaml.Node
	merged     bool // it came through "<<"
}

// entries lists a mapping's own keys, then those merged in. For each key, the first entry counts.
func entries(mapping *yaml.Node) []entry {
	var own, merged []entry
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := resolve(mapping.Content[i]), resolve(mapping.Content[i+1])
		if key.Tag != "!!merge" || value.Kind == yaml.ScalarNode {
			own = append(own, entry{key: key, value: value})
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range sources {
			for _, e := range entries(resolve(source)) {
				merged = append(merged, entry{e.key, e.value, true})
			}
		}
	}
	return append(own, merged...)
}

// lineOf returns the line of the value at path, or of the nearest one around it that the file has.
func lineOf(node *yaml.Node, path Path) int {
	line := node.Line
	for step := range strings.SplitSeq(strings.TrimPrefix(string(path), "/"), "/") {
		if index, err := strconv.Atoi(step); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
			node, line = resolve(node.Content[index]), node.Content[index].Line
		} else if e := find(entries(node), func(e entry) bool { return e.key.Value == step }); e != nil {
			node, line = e.value, e.key.Line
		} else {
			break
		}
	}
	return line
}
