package main

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"poolmeter/catalog"
	"poolmeter/catalog/yamlfile"
	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/daemon"
	"poolmeter/internal/signon"
)

// configFile is the --config file as it is written: the daemon's own settings, with every address and secret.
type configFile struct {
	Sources  []sourceConfig `yaml:"sources"`
	Drivers  []driverConfig `yaml:"drivers"`
	MonthEnd monthEndConfig `yaml:"month_end"`

	Notifications []channelConfig `yaml:"notifications"`
	SignOn        *signon.Config  `yaml:"sign_on"`
}

// config holds the working sources, drivers and settings that a configFile describes.
// To wire a part of the file is to check it and build its part of the config.
type config struct {
	daemon.Settings
	files  invoicefile.Options
	signOn *signon.Provider // nil without single sign-on
}

// loadConfig reads and wires a file. An empty path gives the defaults, with no sources.
func loadConfig(path string) (*config, error) {
	if path == "" {
		return configFile{}.wire(".")
	}
	file, err := readConfigFile(path)
	if err != nil {
		return nil, err
	}
	c, err := file.wire(filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func readConfigFile(path string) (configFile, error) {
	in, err := os.Open(path)
	if err != nil {
		return configFile{}, err
	}
	defer in.Close()
	decoder := yaml.NewDecoder(io.LimitReader(in, yamlfile.MaxFileBytes))
	decoder.KnownFields(true)
	var file configFile
	err = decoder.Decode(&file)
	isEmpty := errors.Is(err, io.EOF)
	if err != nil && !isEmpty {
		return configFile{}, fmt.Errorf("%s: %s", path, plainYAMLError(err))
	}
	return file, nil
}

var (
	unknownField = regexp.MustCompile(`field (.+) not found in type .*`)
	wrongShape   = regexp.MustCompile("cannot unmarshal .*")
)

// plainYAMLError drops Go's type names, and the values too, since one may be a secret.
func plainYAMLError(err error) string {
	if _, ok := errors.AsType[*url.Error](err); ok {
		return "a proxy_url is not a URL; in its password, write a character such as # as %23"
	}
	typeError, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "yaml: ")
	}
	text := strings.Join(typeError.Errors, "\n")
	text = unknownField.ReplaceAllString(text, `unknown key "$1"`)
	return wrongShape.ReplaceAllString(text, "the value has the wrong form for its key")
}

// wire builds the config. Relative paths of secrets and fonts start at dir.
func (f configFile) wire(dir string) (*config, error) {
	c := &config{}
	if err := f.MonthEnd.wire(c, dir); err != nil {
		return nil, fmt.Errorf("month_end: %w", err)
	}
	if f.SignOn != nil {
		provider, err := signon.New(*f.SignOn, dir)
		if err != nil {
			return nil, fmt.Errorf("sign_on: %w", err)
		}
		c.signOn = provider
	}
	var sourceErr, driverErr, channelErr error
	c.Sources, sourceErr = wireAll("source", f.Sources, dir)
	c.Drivers, driverErr = wireAll("driver", f.Drivers, dir)
	c.Channels, channelErr = wireChannels(f.Notifications, dir, c.files)
	nameErr := c.addDriverSources()
	return c, errors.Join(sourceErr, driverErr, channelErr, nameErr)
}

// configEntry is a source, a driver or a channel in the file.
type configEntry[Wired any] interface {
	name() string
	wire(name catalog.Name, dir string) (Wired, error)
}

// wireAll wires a list of entries, whose names must differ. Messages call each entry by the noun.
func wireAll[Wired any, Entry configEntry[Wired]](noun string, entries []Entry, dir string) ([]Wired, error) {
	var all []Wired
	seen := map[catalog.Key]bool{}
	for i, entry := range entries {
		name, err := catalog.ParseName(entry.name())
		if err != nil {
			return nil, fmt.Errorf("%s %d: its name %w", noun, i+1, err)
		}
		if seen[name.Key] {
			return nil, fmt.Errorf("two %ss are named %s", noun, catalog.Quote(name.Text))
		}
		seen[name.Key] = true
		wired, err := entry.wire(name, dir)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", noun, catalog.Quote(name.Text), err)
		}
		all = append(all, wired)
	}
	return all, nil
}

// section is a key that gives an entry its kind, such as prometheus in a source.
type section struct {
	key     string
	present bool
	wire    func() error
}

// wireOne wires the one section that an entry must have.
func wireOne(sections ...section) error {
	var keys []string
	var present []section
	for _, s := range sections {
		keys = append(keys, s.key)
		if s.present {
			present = append(present, s)
		}
	}
	if len(present) != 1 {
		return fmt.Errorf("it needs exactly one of the sections %s", strings.Join(keys, ", "))
	}
	if err := present[0].wire(); err != nil {
		return fmt.Errorf("%s: %w", present[0].key, err)
	}
	return nil
}
