// Package webhook drives any platform through two signed HTTP calls: one that sets the desired state, and one that reads the size.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/config"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
	"poolmeter/scheduler"
)

const (
	minSecretBytes = 16
	maxReplyBytes  = 4 << 20
)

// Config is a driver's "webhook" section.
type Config struct {
	URL        string `yaml:"url"`
	SecretFile string `yaml:"secret_file"`
	// HTTP holds TLS and proxy settings, as in Prometheus' own configuration.
	HTTP *config.HTTPClientConfig `yaml:"http"`
}

// Driver implements scheduler.Driver.
type Driver struct {
	url    *url.URL
	secret []byte
	client *http.Client
}

// New checks the configuration. Relative paths in it are read from dir.
func New(c Config, dir string) (*Driver, error) {
	address, err := url.Parse(c.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("url must be like https://scaler.example/poolmeter")
	}
	secret, err := os.ReadFile(config.JoinDir(dir, c.SecretFile))
	if secret = bytes.TrimSpace(secret); c.SecretFile == "" || err == nil && len(secret) < minSecretBytes {
		return nil, fmt.Errorf("secret_file must name a file with at least %d characters, which signs the requests", minSecretBytes)
	} else if err != nil {
		return nil, err
	}
	settings := *cmp.Or(c.HTTP, &config.DefaultHTTPClientConfig)
	settings.SetDirectory(dir)
	settings.FollowRedirects = false // A redirect would turn a write into a read that succeeds.
	client, err := config.NewClientFromConfig(settings, "poolmeter")
	if err != nil {
		return nil, fmt.Errorf("http: %w", err)
	}
	return &Driver{address, secret, client}, nil
}

// request is the body of both calls.
type request struct {
	Type      string                `json:"type"` // scale or status
	Pool      string                `json:"pool"`
	PlannedCU *catalog.CU           `json:"planned_cu,omitempty"`
	Queues    map[string]catalog.CU `json:"queues,omitzero"`
	Why       string                `json:"why,omitempty"`
}

type status struct {
	ActualCU json.Number `json:"actual_cu"`
	Since    *time.Time  `json:"since"`
	// What the receiver was last asked for, as it finds that on the platform.
	PlannedCU *catalog.CU           `json:"planned_cu"`
	Queues    map[string]catalog.CU `json:"queues"`
	Busy      string                `json:"busy"`
}

func allocation(desired *scheduler.Desired) map[string]catalog.CU {
	queues := make(map[string]catalog.CU, len(desired.Allocations))
	for _, a := range desired.Allocations {
		queues[a.Queue.Name.Text] = a.CU
	}
	return queues
}

func settings(planned catalog.CU, queues map[string]catalog.CU) scheduler.Settings {
	all := scheduler.Settings{"size": fmt.Sprintf("%d CUs", planned)}
	for name, cu := range queues {
		all["queue "+string(catalog.NameOf(name).Key)] = fmt.Sprintf("%d CUs", cu)
	}
	return all
}

// Target is the size and each queue's allocation.
func (*Driver) Target(desired *scheduler.Desired) (scheduler.Settings, error) {
	return settings(desired.PlannedCU, allocation(desired)), nil
}

// Observe makes the status call.
func (d *Driver) Observe(ctx context.Context, desired *scheduler.Desired) (observed scheduler.Observed, err error) {
	body, err := d.call(ctx, rand.Text(), request{Type: "status", Pool: desired.Pool.Text})
	if err != nil {
		return observed, err
	}
	var reply status
	if err := json.Unmarshal(body, &reply); err != nil {
		return observed, fmt.Errorf("the answer to the status call cannot be read: %w", err)
	}
	size := scheduler.Size{Since: civil.Never}
	if size.CU, err = meter.ParseCU(reply.ActualCU.String()); err != nil {
		return observed, fmt.Errorf("in the answer to the status call, actual_cu %s %w", catalog.Quote(reply.ActualCU.String()), err)
	}
	if reply.Since != nil {
		size.Since = civil.FromTime(*reply.Since)
	}
	if observed.Size = &size; reply.Busy != "" {
		observed.Busy = catalog.Quote(reply.Busy)
	}
	if reply.PlannedCU != nil {
		observed.Settings = settings(*reply.PlannedCU, reply.Queues)
	}
	return observed, nil
}

// Write makes the scale call.
func (d *Driver) Write(ctx context.Context, intent scheduler.Intent) error {
	_, err := d.call(ctx, intent.Key, request{"scale", intent.Pool.Text, &intent.PlannedCU, allocation(intent.Desired), intent.Why})
	return err
}

// call signs as Standard Webhooks does, so that its libraries can verify the request.
func (d *Driver) call(ctx context.Context, key string, message request) ([]byte, error) {
	body, err := json.Marshal(message)
	if err != nil {
		return nil, err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, d.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	now, mac := strconv.FormatInt(time.Now().Unix(), 10), hmac.New(sha256.New, d.secret)
	mac.Write([]byte(strings.Join([]string{key, now, string(body)}, ".")))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Idempotency-Key", key)
	r.Header.Set("Webhook-Id", key)
	r.Header.Set("Webhook-Timestamp", now)
	r.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	response, err := d.client.Do(r)
	// The error's URL may hold a secret.
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("no answer from %s: %w", d.url.Host, failure.Err)
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("the %s call failed with status %d: %.200q", message.Type, response.StatusCode, bytes.TrimSpace(reply))
	}
	return reply, err
}
