package main

import (
	"poolmeter/catalog"
	"poolmeter/internal/daemon"
	"poolmeter/scheduler/dli"
	"poolmeter/scheduler/webhook"
)

type driverConfig struct {
	Name   string `yaml:"name"`
	DryRun bool   `yaml:"dry_run"`

	Webhook *webhook.Config `yaml:"webhook"`
	DLI     *dli.Config     `yaml:"dli"`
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
	)
}
