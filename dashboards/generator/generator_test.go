package generator_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"poolmeter/dashboards/generator"
	"poolmeter/internal/testenv"
)

func TestEveryDashboardIsCurrent(t *testing.T) {
	files, err := generator.Files()
	testenv.Check(t, err)
	for path, text := range files {
		testenv.Current(t, "../"+path, text)
	}
	var present []string
	for _, path := range testenv.Must(filepath.Glob("../*/*.json")) {
		present = append(present, strings.TrimPrefix(path, ".."+string(os.PathSeparator)))
	}
	testenv.Equal(t, "dashboards", present, slices.Sorted(maps.Keys(files)))
}
