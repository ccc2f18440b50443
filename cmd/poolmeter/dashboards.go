package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"poolmeter/dashboards"
	"poolmeter/exporter/report"
)

func (a *app) dashboards() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dashboards FOLDER",
		Short: "Write the Grafana dashboards and the alert rules to a folder",
		Long: "Writes the dashboards for PromQL and for TimescaleDB, Grafana's provisioning files, and Prometheus alert rules.\n" +
			"They hold no secret, and it needs no database. It replaces a file that differs only with --force.",
		Example: "  poolmeter dashboards /etc/grafana/poolmeter",
		Args:    cobra.ExactArgs(1),
	}
	force := cmd.Flags().Bool("force", false, "replace files that were edited, or that another version wrote")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if args[0] == "" {
			return errors.New("the folder's name is empty; use . for this one")
		}
		files, err := dashboardFiles(args[0], *force)
		if err != nil {
			return err
		}
		for path, text := range files {
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
			// Grafana watches the folder, and must not see half a file.
			if err := renameio.WriteFile(path, text, 0o644); err != nil {
				return fmt.Errorf("writing %s: %w", path, err)
			}
		}
		a.tell("Wrote %s to %s.", report.Plural(len(files), "file"), args[0])
		return nil
	}
	return cmd
}

// dashboardFiles returns what to write by its path. It checks every file first, so that a refusal changes nothing.
func dashboardFiles(folder string, force bool) (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, fs.WalkDir(dashboards.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		path := filepath.Join(folder, name)
		if files[path], err = dashboards.Files.ReadFile(name); err != nil {
			return err
		}
		switch old, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !force && !bytes.Equal(old, files[path]):
			return fmt.Errorf("%s differs from this version's; --force replaces it", path)
		}
		return nil
	})
}
