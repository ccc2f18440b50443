package dashboards_test

import (
	"os"
	"path"
	"strings"
	"testing"

	"poolmeter/internal/testenv"
)

func TestProvisioningMatchesTheDashboardsAndHoldsNoSecret(t *testing.T) {
	type datasource struct {
		UID, Type string
		Secrets   map[string]string `yaml:"secureJsonData"`
	}
	type provider struct{ Options struct{ Path string } }
	for _, folder := range []string{"promql", "timescaledb"} {
		file := "/poolmeter-" + folder + ".yaml"
		testenv.Equal(t, "the folder", path.Base(read[struct{ Providers []provider }](t, "provisioning/dashboards"+file).Providers[0].Options.Path), folder)
		source := read[struct{ Datasources []datasource }](t, "provisioning/datasources"+file).Datasources[0]
		testenv.Equal(t, "secrets", len(source.Secrets), 1)
		for name, value := range source.Secrets {
			testenv.Equal(t, name+" without the environment", strings.TrimPrefix(os.Expand(value, func(string) string { return "" }), "Bearer "), "")
		}
		for _, b := range load(folder) {
			picker := b.Templating.List[0]
			testenv.Equal(t, b.UID+"'s data source", []string{picker.Query, picker.Current.Value}, []string{source.Type, source.UID})
		}
	}
}
