package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/prometheus/common/config"

	"poolmeter/internal/fleet/notice"
	"poolmeter/internal/secret"
)

const (
	// sendTimeout is for one message.
	sendTimeout   = time.Minute
	maxReplyBytes = 64 << 10
)

// HookConfig is a channel's section for a chat or a webhook.
type HookConfig struct {
	URL        string `yaml:"url"`
	URLFile    string `yaml:"url_file"`
	SecretFile string `yaml:"secret_file"`
	// HTTP holds TLS and proxy settings, as in Prometheus' own configuration.
	HTTP *config.HTTPClientConfig `yaml:"http"`
}

// endpoint is an address that takes JSON.
type endpoint struct {
	url        url.URL
	signingKey string // empty for unsigned messages
	client     *http.Client
	secrets    *secret.Set
}

// newEndpoint checks the configuration, and makes no call. Relative paths in it are read from dir.
func newEndpoint(c HookConfig, dir string) (*endpoint, error) {
	if (c.URL == "") == (c.URLFile == "") {
		return nil, errors.New("it needs one of url and url_file")
	}
	urlInFile, err := secret.ReadFile("url_file", c.URLFile, dir)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(cmp.Or(c.URL, urlInFile))
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, errors.New("the URL must be like https://chat.example/hook")
	}
	signingKey, err := secret.ReadFile("secret_file", c.SecretFile, dir)
	if err != nil {
		return nil, err
	}
	secrets := &secret.Set{}
	secrets.AddURL(address)
	secrets.Add(signingKey, address.Hostname())
	client, err := secrets.HTTPClient(c.HTTP, dir)
	if err != nil {
		return nil, err
	}
	// A redirect would turn the post into a read that succeeds.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &endpoint{url: *address, signingKey: signingKey, client: client, secrets: secrets}, nil
}

// post is one request.
type post struct {
	body []byte
	// query and header are added to the endpoint's own.
	query  url.Values
	header http.Header
	// signature is hidden if the reply quotes it.
	signature string
}

// send returns the reply to a post that succeeded.
func (e *endpoint) send(ctx context.Context, p post) (reply []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := e.request(ctx, p)
	if err != nil {
		return nil, discreet(err, e.secrets)
	}
	response, err := e.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("no answer: %w", discreet(err, e.secrets))
	}
	defer response.Body.Close()
	reply, _ = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)) // A caller that needs it finds it cut short.
	if response.StatusCode/100 == 2 {
		return reply, nil
	}
	refused := fmt.Errorf("status %d: %s", response.StatusCode, e.quote(p, string(bytes.TrimSpace(reply))))
	if response.StatusCode == http.StatusRequestEntityTooLarge {
		return nil, fmt.Errorf("%w: %w", notice.ErrRejected, refused)
	}
	return nil, refused
}

func (e *endpoint) request(ctx context.Context, p post) (*http.Request, error) {
	address := e.url
	if len(p.query) > 0 {
		query := address.Query()
		maps.Copy(query, p.query)
		address.RawQuery = query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(p.body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, p.header)
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	return request, nil
}

// quote makes a server's words fit for an error.
func (e *endpoint) quote(p post, words string) string {
	var signature secret.Set
	signature.Add(p.signature)
	return fmt.Sprintf("%.200q", e.secrets.Hide(signature.Hide(words)))
}

// asJSON leaves <, > and & as they are. Escaped, each would take six bytes of a chat's limit.
func asJSON[T any](payload T) []byte {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(payload) // The payloads hold only text, numbers and times.
	return body.Bytes()
}
