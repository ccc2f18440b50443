package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"poolmeter/catalog/questions"
	"poolmeter/exporter/report"
)

const firstConfigText = `# The daemon's settings. It runs without any, and then bills what you import or push.
# After a change, restart it or send it SIGHUP.

# Where live usage comes from. docs/sources.md lists every key.
sources:
#  - name: main
#    prometheus:
#      url: http://127.0.0.1:9090
#      # Each series needs a pool label, and may have a queue label.
#      used: sum by (pool, queue) (max without (job, instance, pod, replica) (spark_cores_in_use))
#      actual: max by (pool) (pool_cores)

# What scales a pool's real capacity: docs/drivers.md.
drivers:

# Who is told of problems, and who gets the invoices: docs/notifications.md.
notifications:
`

func (a *app) initFiles() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a first catalog and config from a few questions",
		Long: "Asks about your first pool and its queues, and writes catalog.yaml and poolmeter.yaml, with comments,\n" +
			"into the folder or the current one. It overwrites nothing, and needs no database.\n" +
			"From a pipe it reads one answer a line, and ends at one that it refuses.\n" +
			"An empty line takes what stands in brackets.",
		Example: "  poolmeter init",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.writeFirstFiles(".")
			}
			return a.writeFirstFiles(args[0])
		},
	}
}

func (a *app) writeFirstFiles(folder string) error {
	catalogPath := filepath.Join(folder, "catalog.yaml")
	configPath := filepath.Join(folder, "poolmeter.yaml")
	if exists(catalogPath) {
		return fmt.Errorf("%s exists, and init overwrites nothing; move it away, or name another folder", catalogPath)
	}
	first, err := questions.Interview(a.newPrompter().ask, a.clock())
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	if err := writeNewFile(catalogPath, first.Text); err != nil {
		return err
	}
	var p report.Page
	if exists(configPath) {
		p.Linef("Wrote %s. %s was there already, and is left as it is.", catalogPath, configPath)
	} else {
		if err := writeNewFile(configPath, firstConfigText); err != nil {
			return err
		}
		p.Linef("Wrote %s and %s.", catalogPath, configPath)
	}
	writeNextSteps(&p, first, catalogPath, configPath)
	a.tell("")
	_, err = io.WriteString(a.stdout, p.String())
	return err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func writeNextSteps(p *report.Page, first *questions.FirstCatalog, catalogPath, configPath string) {
	apply := "poolmeter apply -f " + report.ShellWord(catalogPath)
	show := "poolmeter invoice show"
	if first.Begins != nil {
		apply += " --at " + first.Begins.String()
		show += " --month " + first.Begins.Month().String()
	}
	p.Gap()
	p.Table([]string{"Next, run", "To"}, [][]string{
		{apply, "start billing"},
		{"poolmeter import usage.csv", "bring in usage, if you have a file of it"},
		{show, "see the invoice"},
		{"poolmeter serve --config " + report.ShellWord(configPath), "run the daemon and its console"},
	})
}
