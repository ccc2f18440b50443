package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"strconv"

	"github.com/prometheus/common/config"
	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/secret"
)

// The values of "encryption".
const (
	startTLS     = "starttls"
	implicitTLS  = "tls"
	noEncryption = "none"
)

const implicitTLSPort = 465

// smtpServer hands mails over, each in a connection of its own.
type smtpServer struct {
	host               string
	port               int
	encryption         string
	tls                *tls.Config
	username, password string
	secrets            *secret.Set
}

func newSMTPServer(c EmailConfig, dir string) (*smtpServer, error) {
	host, portText, splitErr := net.SplitHostPort(c.Server)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || portErr != nil || host == "" || port == 0 {
		return nil, errors.New("server must be a host and a port, like smtp.example.com:587")
	}
	s := &smtpServer{host: host, port: int(port), username: c.Username, secrets: &secret.Set{}}
	if err := s.setEncryption(c, dir); err != nil {
		return nil, err
	}
	if (c.Username == "") != (c.PasswordFile == "") {
		return nil, errors.New("username and password_file go together")
	}
	if c.Username != "" && s.encryption == noEncryption {
		return nil, errors.New("a password is not sent without encryption")
	}
	password, err := secret.ReadFile("password_file", c.PasswordFile, dir)
	if err != nil {
		return nil, err
	}
	s.password = password
	s.secrets.Add(host)
	if password != "" {
		s.secrets.AddLogin(c.Username, password)
	}
	return s, nil
}

func (s *smtpServer) setEncryption(c EmailConfig, dir string) error {
	switch {
	case c.Encryption == startTLS || c.Encryption == implicitTLS || c.Encryption == noEncryption:
		s.encryption = c.Encryption
	case c.Encryption != "":
		return errors.New("encryption must be starttls, tls or none")
	case s.port == implicitTLSPort:
		s.encryption = implicitTLS
	default:
		s.encryption = startTLS
	}
	c.TLS.SetDirectory(dir)
	settings, err := config.NewTLSConfig(&c.TLS)
	if err != nil {
		return fmt.Errorf("tls_config: %w", err)
	}
	if settings.ServerName == "" {
		settings.ServerName = s.host
	}
	s.tls = settings
	return nil
}

// send delivers a mail. Unless it needs all, it leaves out the recipients whom the server refuses for good.
func (s *smtpServer) send(ctx context.Context, letter *mail.Msg, needsAll bool) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	session, err := s.connect(ctx)
	if err != nil {
		return fmt.Errorf("no session with the mail server: %w", discreet(err, s.secrets))
	}
	defer func() { _ = session.Quit() }() // Whether the mail was taken is known by then.

	leftOut, err := s.writeEnvelope(session, letter, needsAll)
	if err != nil {
		return err
	}
	if err := writeContent(session, letter); err != nil {
		return s.failure("the mail", err)
	}
	if leftOut != nil {
		return fmt.Errorf("%w: %w", notice.ErrPartlySent, leftOut)
	}
	return nil
}

// connect returns a session that is closed when ctx ends. The library heeds ctx only while it dials.
func (s *smtpServer) connect(ctx context.Context) (*smtp.Client, error) {
	dial := func(dialCtx context.Context, network, _ string) (net.Conn, error) {
		connection, err := new(net.Dialer).DialContext(dialCtx, network, net.JoinHostPort(s.host, strconv.Itoa(s.port)))
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = connection.Close() })
		if s.encryption == implicitTLS {
			return tls.Client(connection, s.tls), nil
		}
		return connection, nil
	}
	policy := mail.NoTLS
	if s.encryption == startTLS {
		policy = mail.TLSMandatory
	}
	options := []mail.Option{
		mail.WithDialContextFunc(dial), mail.WithTimeout(sendTimeout),
		mail.WithTLSPolicy(policy), mail.WithTLSConfig(s.tls),
	}
	if s.username != "" {
		options = append(options, mail.WithUsername(s.username), mail.WithPassword(s.password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	client, err := mail.NewClient(s.host, options...)
	if err != nil {
		return nil, err
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err() // Otherwise it would say that the connection was closed.
	}
	return session, err
}

// writeEnvelope returns why a recipient was left out, if one was.
func (s *smtpServer) writeEnvelope(session *smtp.Client, letter *mail.Msg, needsAll bool) (leftOut, err error) {
	from, err := letter.GetSender(false)
	if err != nil {
		return nil, err
	}
	recipients, err := letter.GetRecipients()
	if err != nil {
		return nil, err
	}
	if err := session.Mail(from); err != nil {
		return nil, fmt.Errorf("the mail server refuses the sender: %w", discreet(err, s.secrets))
	}
	accepted := 0
	for _, recipient := range recipients {
		err := session.Rcpt(recipient)
		switch {
		case err == nil:
			accepted++
		case needsAll || !isForGood(err):
			return nil, s.failure(recipient, err)
		default:
			leftOut = fmt.Errorf("the mail server refuses %s: %w", recipient, discreet(err, s.secrets))
		}
	}
	if accepted == 0 {
		return nil, fmt.Errorf("%w: %w", notice.ErrRejected, leftOut)
	}
	return leftOut, nil
}

func writeContent(session *smtp.Client, letter *mail.Msg) error {
	content, err := session.Data()
	if err != nil {
		return err
	}
	if _, err := letter.WriteTo(content); err != nil {
		return err
	}
	return content.Close()
}

// failure tells a server's refusal of something from a connection that broke.
func (s *smtpServer) failure(what string, err error) error {
	const shuttingDown = 421
	reply, answered := errors.AsType[*textproto.Error](err)
	if !answered || reply.Code == shuttingDown {
		return fmt.Errorf("the session with the mail server broke off: %w", discreet(err, s.secrets))
	}
	return fmt.Errorf("%w: the mail server refuses %s: %w", notice.ErrRejected, what, discreet(err, s.secrets))
}

func isForGood(err error) bool {
	reply, answered := errors.AsType[*textproto.Error](err)
	return answered && reply.Code/100 == 5
}
