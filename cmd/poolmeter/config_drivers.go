package main

import (
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/daemon"
	"poolmeter/meter"
	"poolmeter/scheduler/dli"
	"poolmeter/scheduler/kubernetes"
	"poolmeter/scheduler/webhook"
)

type driverConfig struct {
	Name   string `yaml:"name"`
	DryRun bool   `yaml:"dry_run"`

	Webhook    *webhook.Config    `yaml:"webhook"`
	DLI        *dli.Config        `yaml:"dli"`
	Kubernetes *kubernetes.Config `yaml:"kubernetes"`
}

func (d driverConfig) name() string { return d.Name }

func (d driverConfig) wire(name catalog.Name, dir string) (*daemon.Driver, error) {
	driver := &daemon.Driver{Name: name, DryRun: d.DryRun}
	return driver, wireOne(
		section{"webhook", d.Webhook != nil, func() (err error) {
			driver.Driver, err = webhook.New(*d.Webhook, dir)
			return err
		}},
		section{"dli", d.DLI != nil, func() (err error) {
			driver.Driver, err = dli.New(*d.DLI, dir)
			return err
		}},
		section{"kubernetes", d.Kubernetes != nil, func() (err error) {
			driver.Driver, err = kubernetes.New(*d.Kubernetes, dir)
			return err
		}},
	)
}

// addDriverSources lists the drivers that also meter, after the other sources.
func (c *config) addDriverSources() error {
	for _, driver := range c.Drivers {
		cluster, meters := driver.Driver.(*kubernetes.Cluster)
		if !meters {
			continue
		}
		if slices.ContainsFunc(c.Sources, func(s *meter.Source) bool { return s.Name.Key == driver.Name.Key }) {
			return fmt.Errorf("driver %s is a source too, so no source can have its name", catalog.Quote(driver.Name.Text))
		}
		c.Sources = append(c.Sources, &meter.Source{Name: driver.Name, Poller: cluster, Pools: cluster.Pools()})
	}
	return nil
}
