package yamlfile

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"poolmeter/internal/refusal"
)

// These limits keep a small file from taking much memory or time. They leave room for a million queues.
const (
	maxEntries = 8_000_000  // lines, and entries of lists and mappings, as the file has them
	maxValues  = 12_000_000 // YAML nodes, with aliases expanded
)

// parseTree returns the one YAML document in text, if it is within the limits. Its only child is the catalog.
func parseTree(text string) (*yaml.Node, error) {
	if estimateEntries(text) > maxEntries {
		return nil, refusal.Invalid.Errorf("the catalog is over the limit of %d lines and entries", maxEntries)
	}
	document, err := parseDocument(text)
	if err != nil {
		return nil, err
	}
	if expandedSize(document.Content[0], map[*yaml.Node]int{}) > maxValues {
		return nil, refusal.Invalid.Errorf("with its aliases expanded, the catalog is over the limit of %d values",
			maxValues)
	}
	return document, nil
}

// estimateEntries counts the marks that can start a value. The parser takes 160 bytes for each value before any could
// be counted exactly.
func estimateEntries(text string) int {
	count := 0
	for _, mark := range []string{"\n", "\r", ",", "[", "{", "- ", "? "} {
		count += strings.Count(text, mark)
	}
	return count - strings.Count(text, "\r\n")
}

// parseDocument is parseTree without the limits. It skips empty documents.
func parseDocument(text string) (*yaml.Node, error) {
	var found *yaml.Node
	stream := yaml.NewDecoder(strings.NewReader(text))
	for {
		document := &yaml.Node{}
		err := stream.Decode(document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, explainSyntaxError(err, text)
		}
		if isNull(document.Content[0]) {
			continue
		}
		if found != nil {
			return nil, refusal.Invalid.Errorf("line %d: a second YAML document starts here, but a catalog is one",
				document.Line)
		}
		found = document
	}
	if found == nil {
		return nil, refusal.Invalid.Errorf("the file is empty: a catalog needs at least currency and timezone")
	}
	return found, nil
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// syntaxHints find what pasting and typing leave behind, and the YAML parser reports only by its effects.
var syntaxHints = []struct {
	pattern *regexp.Regexp
	text    string
}{
	{regexp.MustCompile(`^ *\t\s*[^\s#]`), "is indented with a tab: use spaces"},
	{regexp.MustCompile("^```"), "is a Markdown code fence: remove it"},
	{regexp.MustCompile(`^[^#]*\x{a0}`), "has a no-break space: type a plain space"},
	{regexp.MustCompile(`^[-\s]*\w+：`), "has a full-width colon: type a plain colon and a space"},
	{regexp.MustCompile(`^[-\s]*\w+:[^\s]`), "has no space after its colon"},
}

func explainSyntaxError(err error, text string) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	for i, line := range lineEnd.Split(text, -1) {
		for _, hint := range syntaxHints {
			if hint.pattern.MatchString(line) {
				return refusal.Invalid.Errorf("not valid YAML: %s (line %d %s)", cause, i+1, hint.text)
			}
		}
	}
	return refusal.Invalid.Errorf("not valid YAML: %s", cause)
}

// expandedSize counts nodes as if aliases were written out, without writing them out. It stops above maxValues.
func expandedSize(node *yaml.Node, anchorSizes map[*yaml.Node]int) int {
	node = followAlias(node)
	if node.Anchor != "" {
		if size, ok := anchorSizes[node]; ok {
			return size
		}
		anchorSizes[node] = maxValues + 1 // An anchor that contains itself has no end.
	}
	// Long text counts as several values, or aliases could multiply it for free.
	size := 1 + len(node.Value)/100
	for _, child := range node.Content {
		size = min(size+expandedSize(child, anchorSizes), maxValues+1)
	}
	if node.Anchor != "" {
		anchorSizes[node] = size
	}
	return size
}
