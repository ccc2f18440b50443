package main

import (
	"cmp"
	"errors"
	"fmt"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile"
	"poolmeter/exporter/notify"
	"poolmeter/internal/daemon"
	"poolmeter/internal/fleet/notice"
)

type channelConfig struct {
	Name       string `yaml:"name"`
	Conditions string `yaml:"conditions"`
	Invoices   bool   `yaml:"invoices"`
	Buyers     bool   `yaml:"buyers"`
	Statements bool   `yaml:"statements"`

	Email    *notify.EmailConfig `yaml:"email"`
	Slack    *notify.HookConfig  `yaml:"slack"`
	DingTalk *notify.HookConfig  `yaml:"dingtalk"`
	Feishu   *notify.HookConfig  `yaml:"feishu"`
	Webhook  *notify.HookConfig  `yaml:"webhook"`

	files invoicefile.Options // from month_end
}

func wireChannels(entries []channelConfig, dir string, files invoicefile.Options) ([]*daemon.Channel, error) {
	for i := range entries {
		entries[i].files = files
	}
	return wireAll("channel", entries, dir)
}

func (c channelConfig) name() string { return c.Name }

func (c channelConfig) wire(name catalog.Name, dir string) (*daemon.Channel, error) {
	severity, err := notice.ParseLeastSeverity(c.conditions())
	if err != nil {
		return nil, fmt.Errorf("conditions: %w", err)
	}
	channel := &daemon.Channel{
		Channel: notice.Channel{
			Name: name, LeastSeverity: severity, Invoices: c.Invoices, Buyers: c.Buyers, Statements: c.Statements,
		},
	}
	err = wireOne(
		section{key: "email", present: c.Email != nil, wire: func() (err error) {
			channel.Sender, err = notify.NewEmail(*c.Email, dir, c.files)
			return err
		}},
		section{key: "slack", present: c.Slack != nil, wire: func() (err error) {
			channel.Sender, err = notify.NewSlack(*c.Slack, dir)
			return err
		}},
		section{key: "dingtalk", present: c.DingTalk != nil, wire: func() (err error) {
			channel.Sender, err = notify.NewDingTalk(*c.DingTalk, dir)
			return err
		}},
		section{key: "feishu", present: c.Feishu != nil, wire: func() (err error) {
			channel.Sender, err = notify.NewFeishu(*c.Feishu, dir)
			return err
		}},
		section{key: "webhook", present: c.Webhook != nil, wire: func() (err error) {
			channel.Sender, err = notify.NewWebhook(*c.Webhook, dir, c.files)
			return err
		}},
	)
	if err != nil {
		return nil, err
	}
	return channel, c.checkAudiences(channel.Channel)
}

func (c channelConfig) mailsNobody() bool { return c.Email != nil && len(c.Email.To) == 0 }

func (c channelConfig) conditions() string {
	if (c.Buyers || c.Statements) && c.mailsNobody() {
		return cmp.Or(c.Conditions, "none")
	}
	return cmp.Or(c.Conditions, "warning")
}

func (c channelConfig) checkAudiences(channel notice.Channel) error {
	hasOwnNotices := channel.LeastSeverity != "" || channel.Invoices
	switch {
	case c.Buyers && c.Email == nil:
		return errors.New("buyers are reached by mail, so it needs an email section")
	case c.Statements && c.Email == nil:
		return errors.New("statements go to teams by mail, so it needs an email section")
	case hasOwnNotices && c.mailsNobody():
		return errors.New("email: to must list who gets the conditions or the invoices")
	case !hasOwnNotices && !c.Buyers && !c.Statements:
		return errors.New("it would send nothing: set conditions, invoices, buyers or statements")
	}
	return nil
}
