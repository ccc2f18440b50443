package catalog

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseDocument is parseTree with the comments around the root.
func parseDocument(text string) (*yaml.Node, error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil || !isNull(document.Content[0]) {
			return &document, err
		}
	}
}

func encode(document *yaml.Node) (string, error) {
	// The encoder would write a merge key's tag out, and an empty value in braces as an empty string.
	var merges []*yaml.Node
	walk(document, func(node *yaml.Node) {
		if node.Tag == "!!merge" {
			node.Tag, merges = "", append(merges, node)
		} else if isNull(node) && node.Value == "" {
			node.Value = "null"
		}
	})
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(document), encoder.Close())
	for _, node := range merges {
		node.Tag = "!!merge"
	}
	return text.String(), err
}

// encodeLike writes a document with the blank lines and the spacing of its source, which the encoder drops.
func encodeLike(source string, document *yaml.Node) (string, error) {
	plain, err := encode(document)
	if err != nil {
		return "", err
	}
	written, err := parseDocument(plain)
	if err != nil {
		return "", err
	}
	origins := map[int]int{}
	matchLines(written, document, origins)
	spaced := respace(strings.Split(plain, "\n"), lineEnd.Split(source, -1), origins)
	if again, err := parseDocument(spaced); err == nil && sameNodes(again, written) {
		return spaced, nil
	}
	return plain, nil // Space mattered, as it does within quotes.
}

// matchLines notes, for each written line, the line of the source that its first node came from. Both count from 0.
func matchLines(written, source *yaml.Node, origins map[int]int) {
	if _, known := origins[written.Line-1]; !known && source.Line > 0 && source.Kind != yaml.DocumentNode {
		origins[written.Line-1] = source.Line - 1
	}
	for i := range min(len(written.Content), len(source.Content)) {
		matchLines(written.Content[i], source.Content[i], origins)
	}
}

func respace(lines, source []string, origins map[int]int) string {
	blank := func(line string) bool { return strings.TrimSpace(line) == "" }
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }
	var reversed []string
	above := -1 // the source's line above the last one matched, which is where a comment would come from
	for i, line := range slices.Backward(lines) {
		origin, known := origins[i]
		if !known {
			origin = above
		}
		inSource := origin >= 0 && origin < len(source)
		same := inSource && slices.Equal(strings.Fields(line), strings.Fields(source[origin]))
		if same && indent(line) == indent(source[origin]) {
			line = source[origin]
		}
		if reversed = append(reversed, line); !inSource || !known && !same {
			continue
		}
		for above = origin - 1; above >= 0 && blank(source[above]); above-- {
			if i > 0 && !blank(lines[i-1]) {
				reversed = append(reversed, "")
			}
		}
	}
	slices.Reverse(reversed)
	return strings.Join(reversed, "\n")
}

func sameNodes(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && a.Anchor == b.Anchor && slices.EqualFunc(a.Content, b.Content, sameNodes)
}
