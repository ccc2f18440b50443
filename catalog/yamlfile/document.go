// Package yamlfile reads, edits and writes the YAML file of a catalog. The rules are in package catalog.
package yamlfile

import (
	"cmp"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/refusal"
)

// MaxFileBytes is the limit on a catalog's size, as UTF-8.
const MaxFileBytes = 96 << 20

// Document is a catalog file that is valid YAML. Nothing else about it has been checked.
type Document struct {
	Text string // the file as UTF-8, comments included

	file string
	root *yaml.Node
}

// Read parses a file that is UTF-8, or UTF-16 with a byte order mark. Messages call it by the name given.
func Read(file string, r io.Reader) (*Document, error) {
	asUTF8 := transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(asUTF8, MaxFileBytes+1))
	if err != nil {
		return nil, refusal.Invalid.Errorf("%s: %w", file, err)
	}
	if len(text) > MaxFileBytes {
		return nil, refusal.Invalid.Errorf("%s: the catalog is over the limit of %d MiB", file, MaxFileBytes>>20)
	}
	document := &Document{Text: string(text), file: file}
	tree, err := parseTree(document.Text)
	if err != nil {
		return nil, refusal.Invalid.Errorf("%s: %w", file, err)
	}
	document.root = tree.Content[0]
	return document, nil
}

// File is what messages call the document.
func (d *Document) File() string { return d.file }

// Zone is the catalog's own time zone, or UTC if that cannot be read, which Check reports.
func (d *Document) Zone() *civil.Zone { return decodeZone(newMapping(catalog.Top(), d.root)) }

// Check returns the catalog if it keeps every rule. Schedules are judged expired or not at t. The currencies that the
// ledger has in use are accepted as they are.
func (d *Document) Check(t civil.Instant, inUse catalog.Currencies) (*catalog.Catalog, error) {
	top := catalog.Top()
	decoded := d.decode(top, CurrentDefaults(inUse))
	decoded.Check(top, t)
	if err := d.Refuse(top.Problems()); err != nil {
		return nil, err
	}
	return decoded, nil
}

// Decode returns the catalog if each of its values can be read. It applies no rule, so that a file which was accepted
// once is not refused by a rule that came later.
func (d *Document) Decode(defaults Defaults) (*catalog.Catalog, error) {
	top := catalog.Top()
	decoded := d.decode(top, defaults)
	if err := d.Refuse(top.Problems()); err != nil {
		return nil, err
	}
	return decoded, nil
}

func (d *Document) decode(top catalog.Place, defaults Defaults) *catalog.Catalog {
	return decodeMapping(top, d.root, nil, decoder{defaults: defaults}.catalog)
}

// outline is Decode for comparing files.
func (d *Document) outline(defaults Defaults) (*outline, error) {
	top := catalog.Top()
	whole := newOutline(d.root)
	decodeMapping(top, d.root, whole, decoder{defaults: defaults}.catalog)
	return whole, d.Refuse(top.Problems())
}

// Refuse returns a refusal that holds a *catalog.ProblemList, with the problems' lines in this file.
// Without problems it returns nil.
func (d *Document) Refuse(problems []catalog.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	for i := range problems {
		if problems[i].Line == 0 {
			problems[i].Line = lineOf(d.root, problems[i].Path)
		}
	}
	slices.SortStableFunc(problems, func(a, b catalog.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return refusal.Invalid.Wrap(&catalog.ProblemList{File: d.file, Problems: problems})
}
