package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"strings"

	"github.com/prometheus/common/config"
	"github.com/wneessen/go-mail"

	"poolmeter/catalog"
	"poolmeter/exporter/invoicefile"
	"poolmeter/internal/fleet/notice"
)

// mailListBytes bounds the notices that a mail lists.
const mailListBytes = 50_000

// EmailConfig is a channel's "email" section.
type EmailConfig struct {
	Server       string           `yaml:"server"`
	Encryption   string           `yaml:"encryption"`
	TLS          config.TLSConfig `yaml:"tls_config"`
	Username     string           `yaml:"username"`
	PasswordFile string           `yaml:"password_file"`
	From         string           `yaml:"from"`
	To           []string         `yaml:"to"`
}

// ErrNoRecipient is for a message with no address, in a channel for buyers only.
var ErrNoRecipient = errors.New("it has no recipient of its own")

type email struct {
	server *smtpServer
	from   *netmail.Address
	to     []*netmail.Address // empty in a channel for buyers only
	files  invoicefile.Options
}

// NewEmail checks the configuration, and makes no call. Relative paths in it are read from dir.
func NewEmail(c EmailConfig, dir string, files invoicefile.Options) (notice.Sender, error) {
	server, err := newSMTPServer(c, dir)
	if err != nil {
		return nil, err
	}
	from, err := netmail.ParseAddress(c.From)
	if err != nil {
		return nil, errors.New("from must be an address like billing@example.com, or Billing <billing@example.com>")
	}
	sender := &email{server: server, from: from, files: files}
	for _, text := range c.To {
		addresses, err := parseAddresses(text)
		if err != nil {
			return nil, fmt.Errorf("to: %w", err)
		}
		sender.to = append(sender.to, addresses...)
	}
	return sender, nil
}

// listSeparators are what people type between addresses, beside commas.
var listSeparators = strings.NewReplacer(";", ",", "；", ",", "，", ",")

func parseAddresses(text string) ([]*netmail.Address, error) {
	addresses, err := netmail.ParseAddressList(listSeparators.Replace(text))
	if err != nil || len(addresses) == 0 {
		return nil, fmt.Errorf("%s is not a mail address, nor a list of them", catalog.Quote(text))
	}
	return addresses, nil
}

func (*email) CarriesFiles() bool { return true }

func (e *email) Send(ctx context.Context, message notice.Message) error {
	to, err := e.recipients(message)
	if err != nil {
		return err
	}
	letter, err := e.compose(message, to)
	if err != nil {
		return err
	}
	// A colleague who has left must not silence the others. An invoice or a statement waits until all can get it.
	needsAll := message.To != ""
	return e.server.send(ctx, letter, needsAll)
}

func (e *email) recipients(message notice.Message) ([]*netmail.Address, error) {
	if message.To == "" && len(e.to) == 0 {
		return nil, ErrNoRecipient
	}
	if message.To == "" {
		return e.to, nil
	}
	to, err := parseAddresses(message.To)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", notice.ErrRejected, err)
	}
	return to, nil
}

func (e *email) compose(message notice.Message, to []*netmail.Address) (*mail.Msg, error) {
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	letter.FromMailAddress(e.from)
	letter.ToMailAddress(to...)
	domain := e.from.Address[strings.LastIndex(e.from.Address, "@")+1:]
	letter.SetMessageIDWithValue(message.ID() + "@" + domain)
	letter.SetGenHeader("Auto-Submitted", "auto-generated") // It asks for no out-of-office reply.

	if message.Statement != nil {
		return letter, fillWithStatement(letter, message, e.files)
	}
	inv := message.Invoice
	if inv == nil {
		letter.Subject(title(message.Notices))
		letter.SetBodyString(mail.TypeTextPlain, strings.Join(digestLines(message, mailListBytes), "\n\n")+"\n")
		return letter, nil
	}
	pdf, err := invoicePDF(inv, e.files)
	if err != nil {
		return nil, err
	}
	letter.Subject(headerText(invoiceSubject(inv)))
	letter.SetBodyString(mail.TypeTextPlain, invoiceLetter(inv))
	letter.AttachReadSeeker(invoicefile.BaseName(inv)+".pdf", bytes.NewReader(pdf),
		mail.WithFileContentType("application/pdf"))
	return letter, nil
}

// headerText keeps a name from ending a header, or from being decoded as in =?utf-8?q?...?=. What it puts between
// those two characters is invisible.
func headerText(text string) string { return strings.ReplaceAll(oneLine(text), "=?", "=\u2060?") }
