package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"poolmeter/catalog"
	"poolmeter/internal/ledger"
	"poolmeter/internal/store"
)

// version is set by "make dist". Other builds take theirs from the build information.
var version string

// app is what the commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	clock          ledger.Clock

	// These hold the flags --db, --output and --author.
	db     string
	output choice[string]
	author string

	store *store.Store // nil until a command opens the database
}

func (a *app) root() *cobra.Command {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	root := &cobra.Command{
		Use:   "poolmeter",
		Short: "Meter, schedule and bill pools of compute units (CUs)",
		Long: "poolmeter meters, schedules and bills pools of compute units (CUs).\n\n" +
			"To see it work, run: poolmeter demo\n" +
			"To describe your own pool, run: poolmeter init",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringVar(&a.db, "db", "",
		"the database: a file `path` or a postgres:// URL (default $POOLMETER_DB, or else "+defaultDatabase+")")
	a.addCommands(root)
	return root
}

// addCommands lists every command, in the order of the help.
func (a *app) addCommands(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	addGroup(root, "Catalog and plans",
		a.initFiles(), a.check(), a.apply(), a.catalog(),
		a.preview(), a.history(), a.boost(), a.calendar(), a.stop(), a.driver())
	addGroup(root, "Usage",
		a.importFiles(), a.imports(), a.retract(), a.retractions(), a.backfill(), a.usage(), a.corrections())
	addGroup(root, "Money",
		a.cost(), a.jobs(), a.invoice(), a.statement(), a.bill(), a.reconcile(), a.advise(), a.simulate())
	addGroup(root, "Running",
		a.demo(), a.serve(), a.status(), a.notify(), a.token(), a.dashboards(), a.backup(), a.restore(), a.verify())
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// parent makes a command that only holds others. Unlike cobra's default, it refuses an unknown subcommand.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}

// onlyFlags refuses positional arguments. Most often, such an argument is a value whose flag was forgotten.
func onlyFlags(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return fmt.Errorf("%s needs a flag before it, such as -f or --month; see %s --help",
		catalog.Quote(args[0]), cmd.CommandPath())
}
