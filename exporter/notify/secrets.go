package notify

import (
	"crypto/x509"
	"errors"
	"net"
	"net/url"

	"poolmeter/internal/secret"
)

// discreet words a network's or a server's error in one short line, with no secret and no server's address.
func discreet(err error, secrets *secret.Set) error {
	return errors.New(shorten(oneLine(secrets.Hide(withoutAddress(err).Error()))))
}

// withoutAddress takes off the layers of an error that name a host. A Set knows its name, but not its IP address.
func withoutAddress(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the server's name cannot be looked up")
	}
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return errors.New("the server's certificate is for another name")
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return withoutAddress(failure.Err)
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return withoutAddress(failure.Err)
	}
	return err
}
