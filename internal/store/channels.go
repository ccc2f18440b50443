package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/fleet"
	"poolmeter/internal/fleet/notice"
)

// Channels returns the channels of the last leader's config.
func (t *Tx) Channels() ([]notice.Channel, error) {
	return query(t, "Channels", func(scan scanner, channel *notice.Channel) error {
		var name, severity string
		err := scan(&name, &severity, &channel.Invoices, &channel.Buyers, &channel.Statements)
		channel.Name = catalog.NameOf(name)
		channel.LeastSeverity = fleet.Severity(severity)
		return err
	})
}

// PutChannel adds or changes a channel. It keeps its outbox and its failure.
func (t *Tx) PutChannel(c notice.Channel) error {
	return t.exec("PutChannel", c.Name.Key, c.Name.Text, string(c.LeastSeverity), c.Invoices, c.Buyers, c.Statements)
}

// RemoveChannel takes a channel out of Channels, and keeps its outbox.
func (t *Tx) RemoveChannel(channel catalog.Key, now civil.Instant) error {
	return t.exec("RemoveChannel", channel, now)
}

// ForgetRemovedChannels deletes the channels that were removed before a time, with their outboxes.
func (t *Tx) ForgetRemovedChannels(before civil.Instant) error {
	if err := t.exec("ForgetNoticesOfRemovedChannels", before); err != nil {
		return err
	}
	return t.exec("ForgetRemovedChannels", before)
}

// FailingChannels returns those whose last attempt failed.
func (t *Tx) FailingChannels() ([]fleet.FailingChannel, error) {
	return query(t, "FailingChannels", func(scan scanner, failing *fleet.FailingChannel) error {
		var name string
		err := scan(&name, &failing.Since, &failing.Cause)
		failing.Name = catalog.NameOf(name)
		return err
	})
}

// NoteChannelFailure records a failed attempt. Of several in a row, the first gives the time and the last the cause.
func (t *Tx) NoteChannelFailure(channel catalog.Key, at civil.Instant, cause string) error {
	return t.exec("NoteChannelFailure", channel, at, cause)
}

// ClearChannelFailure records that a channel works.
func (t *Tx) ClearChannelFailure(channel catalog.Key) error {
	return t.exec("ClearChannelFailure", channel)
}
