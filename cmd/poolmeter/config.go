package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	promconfig "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/daemon"
	"poolmeter/meter"
	"poolmeter/meter/prometheus"
)

// configFile is the --config file: the daemon's own settings, with every address and secret.
type configFile struct {
	Sources  []sourceConfig `yaml:"sources"`
	MonthEnd monthEndConfig `yaml:"month_end"`
}

type monthEndConfig struct {
	CloseAfter string    `yaml:"close_after"`
	Folder     string    `yaml:"folder"`
	Formats    *[]string `yaml:"formats"`
	Font       string    `yaml:"font"`
}

type sourceConfig struct {
	Name       string             `yaml:"name"`
	Delay      model.Duration     `yaml:"delay"`
	Shift      model.Duration     `yaml:"shift"`
	Absent     string             `yaml:"absent"`
	Pools      []string           `yaml:"pools"`
	Prometheus *prometheus.Config `yaml:"prometheus"`
}

// config is a configFile, checked and wired.
type config struct {
	daemon.Settings
	files invoicefile.Options
}

// loadConfig reads a file. Without one there are no sources.
func loadConfig(path string) (*config, error) {
	if path == "" {
		return configFile{}.wire(".")
	}
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	var file configFile
	decoder := yaml.NewDecoder(io.LimitReader(in, catalog.MaxFileBytes))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %s", path, plainYAMLError(err))
	}
	c, err := file.wire(filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

var (
	unknownField = regexp.MustCompile(`field (.+) not found in type .*`)
	wrongShape   = regexp.MustCompile("cannot unmarshal .*")
)

// plainYAMLError drops Go's type names, and the values too, since one may be a secret.
func plainYAMLError(err error) string {
	typed, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "yaml: ")
	}
	text := unknownField.ReplaceAllString(strings.Join(typed.Errors, "\n"), `unknown key "$1"`)
	return wrongShape.ReplaceAllString(text, "the value has the wrong form for its key")
}

func (f configFile) wire(dir string) (*config, error) {
	c, seen := &config{}, map[catalog.Key]bool{}
	if err := f.MonthEnd.wire(c, dir); err != nil {
		return nil, fmt.Errorf("month_end: %w", err)
	}
	for i, settings := range f.Sources {
		name, err := catalog.ParseName(settings.Name)
		if err != nil {
			return nil, fmt.Errorf("source %d: its name %w", i+1, err)
		}
		if seen[name.Key] {
			return nil, fmt.Errorf("two sources are named %s", catalog.Quote(name.Text))
		}
		seen[name.Key] = true
		source, err := settings.wire(name, dir)
		if err != nil {
			return nil, fmt.Errorf("source %s: %w", catalog.Quote(name.Text), err)
		}
		c.Sources = append(c.Sources, source)
	}
	return c, nil
}

func (s sourceConfig) wire(name catalog.Name, dir string) (source *meter.Source, err error) {
	source = &meter.Source{Name: name, AbsentIsZero: s.Absent == "zero"}
	if s.Absent != "" && s.Absent != "missing" && !source.AbsentIsZero {
		return nil, fmt.Errorf("absent is %s, but must be missing or zero", catalog.Quote(s.Absent))
	}
	if source.DelaySeconds, err = wholeMinutes("delay", s.Delay); err != nil {
		return nil, err
	}
	if source.ShiftSeconds, err = wholeMinutes("shift", s.Shift); err != nil {
		return nil, err
	}
	for _, pool := range s.Pools {
		if source.Pools == nil {
			source.Pools = map[catalog.Key]bool{}
		}
		source.Pools[catalog.NameOf(pool).Key] = true
	}
	if s.Prometheus == nil {
		return nil, errors.New("it needs a prometheus section")
	}
	if source.Poller, err = prometheus.New(*s.Prometheus, dir); err != nil {
		return nil, fmt.Errorf("prometheus: %w", err)
	}
	return source, nil
}

func wholeMinutes(key string, d model.Duration) (seconds int64, err error) {
	if length := time.Duration(d); length%time.Minute != 0 || length > 24*time.Hour {
		return 0, fmt.Errorf("%s is %s, but must be whole minutes up to 24h", key, d)
	}
	return int64(time.Duration(d) / time.Second), nil
}

func (m monthEndConfig) wire(c *config, dir string) error {
	if m.CloseAfter != "never" {
		after, err := model.ParseDuration(cmp.Or(m.CloseAfter, "72h"))
		if err != nil {
			return fmt.Errorf("close_after is %s, but must be a time like 72h or 5d, or never", catalog.Quote(m.CloseAfter))
		}
		c.CloseAfterSeconds = new(int64(time.Duration(after) / time.Second))
	}
	c.files.FontPath = cmp.Or(promconfig.JoinDir(dir, m.Font), os.Getenv("POOLMETER_FONT"))
	folder := invoicefile.Folder{Path: cmp.Or(m.Folder, "invoices"), Options: c.files}
	for _, name := range *cmp.Or(m.Formats, new(invoicefile.Names())) {
		format, found := invoicefile.Find(name)
		if !found {
			return fmt.Errorf("the format %s is not one of %s", catalog.Quote(name), strings.Join(invoicefile.Names(), ", "))
		}
		folder.Formats = append(folder.Formats, format)
	}
	if len(folder.Formats) > 0 {
		c.Outbox = folder
	}
	return nil
}
