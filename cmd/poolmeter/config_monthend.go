package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	promconfig "github.com/prometheus/common/config"
	"github.com/prometheus/common/model"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile"
)

type monthEndConfig struct {
	CloseAfter       string    `yaml:"close_after"`
	TolerancePercent string    `yaml:"tolerance_percent"`
	Folder           string    `yaml:"folder"`
	Formats          *[]string `yaml:"formats"` // nil for all; an empty list writes no files
	Font             string    `yaml:"font"`
}

func (m monthEndConfig) wire(c *config, dir string) error {
	closeAfterSeconds, err := m.closeAfterSeconds()
	if err != nil {
		return err
	}
	c.TolerancePercent, err = m.tolerancePercent()
	if err != nil {
		return err
	}
	formats, err := m.formats()
	if err != nil {
		return err
	}
	c.CloseAfterSeconds = closeAfterSeconds
	c.files = invoiceFileOptions(promconfig.JoinDir(dir, m.Font))
	if len(formats) > 0 {
		c.Outbox = invoicefile.Folder{Path: cmp.Or(m.Folder, "invoices"), Formats: formats, Options: c.files}
	}
	return nil
}

// closeAfterSeconds returns nil if the daemon is to close no month.
func (m monthEndConfig) closeAfterSeconds() (*int64, error) {
	if m.CloseAfter == "never" {
		return nil, nil
	}
	after, err := model.ParseDuration(cmp.Or(m.CloseAfter, "72h"))
	if err != nil {
		return nil, fmt.Errorf("close_after is %s, but must be a time like 72h or 5d, or never",
			catalog.Quote(m.CloseAfter))
	}
	seconds := int64(time.Duration(after) / time.Second)
	return &seconds, nil
}

// tolerancePercent returns nil for the default.
func (m monthEndConfig) tolerancePercent() (*catalog.Decimal, error) {
	if m.TolerancePercent == "" {
		return nil, nil
	}
	percent, err := catalog.ParseDecimal(m.TolerancePercent, 100)
	if err != nil {
		return nil, fmt.Errorf("tolerance_percent is %s, but must be a number from 0 to 100",
			catalog.Quote(m.TolerancePercent))
	}
	return &percent, nil
}

func (m monthEndConfig) formats() ([]invoicefile.Format, error) {
	if m.Formats == nil {
		return invoicefile.Formats, nil
	}
	var formats []invoicefile.Format
	for _, name := range *m.Formats {
		format, found := invoicefile.Find(name)
		if !found {
			known := strings.Join(invoicefile.Names(invoicefile.Formats), ", ")
			return nil, fmt.Errorf("the format %s is not one of %s", catalog.Quote(name), known)
		}
		formats = append(formats, format)
	}
	return formats, nil
}
