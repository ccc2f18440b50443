package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"poolmeter/internal/testenv"
)

var (
	// codeBlock matches the file name that a block is to be saved under, if there is one, its language and its text.
	codeBlock   = regexp.MustCompile("(?s)(?:as `([^`]+)`:\n\n)?```(\\w*)\n(.*?)```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	pageLink    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	pageHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// notInAnchor is what GitHub drops from a heading to make its anchor.
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// followPage does what a reader of a page does: it saves the files and runs the poolmeter commands.
// Each paragraph of a text block must be in what the commands before it printed.
func followPage(ts *testscript.TestScript, path string) {
	printed := ""
	compared := 0
	for _, block := range codeBlock.FindAllStringSubmatch(ts.ReadFile(path), -1) {
		fileName, language, text := block[1], block[2], block[3]
		switch {
		case fileName != "":
			ts.Check(os.WriteFile(ts.MkAbs(fileName), []byte(text), 0o600))
		case language == "sh":
			printed = runPoolmeterCommands(ts, text)
		case language == "text":
			for paragraph := range strings.SplitSeq(text, "\n\n") {
				if !strings.Contains(printed, paragraph) {
					ts.Fatalf("the page shows\n%s\nbut the commands printed\n%s", paragraph, printed)
				}
				compared++
			}
		}
	}
	if compared == 0 {
		ts.Fatalf("%s shows no output", path)
	}
}

func runPoolmeterCommands(ts *testscript.TestScript, lines string) (printed string) {
	for line := range strings.Lines(lines) {
		if strings.HasPrefix(line, "poolmeter ") {
			ts.Check(ts.Exec("sh", "-c", line))
			printed += ts.ReadFile("stdout")
		}
	}
	return printed
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := append(testenv.Must(filepath.Glob("../../*.md")), testenv.Must(filepath.Glob("../../docs/*.md"))...)
	for _, page := range pages {
		for _, target := range linksOf(t, page) {
			file, anchor, _ := strings.Cut(target, "#")
			path := page
			if file != "" {
				path = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s: %v", page, target, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(t, path), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, target)
			}
		}
	}
}

func TestTheManualsIndexListsEveryPage(t *testing.T) {
	listed := linksOf(t, "../../docs/README.md")
	for _, page := range testenv.Must(filepath.Glob("../../docs/*.md")) {
		name := filepath.Base(page)
		if name != "README.md" && !slices.Contains(listed, name) {
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}

func proseOf(t *testing.T, page string) string {
	return codeBlock.ReplaceAllString(testenv.ReadFile(t, page), "")
}

// linksOf returns a page's links into the repository.
func linksOf(t *testing.T, page string) []string {
	var targets []string
	for _, match := range pageLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(proseOf(t, page), ""), -1) {
		if !strings.Contains(match[1], "://") {
			targets = append(targets, match[1])
		}
	}
	return targets
}

func anchorsOf(t *testing.T, page string) []string {
	var anchors []string
	for _, match := range pageHeading.FindAllStringSubmatch(proseOf(t, page), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
