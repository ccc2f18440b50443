// Package prometheus polls a Prometheus server for used and actual CUs.
package prometheus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"

	"poolmeter/catalog/civil"
	"poolmeter/internal/secret"
	"poolmeter/meter"
)

const (
	// maxAnswerBytes bounds one answer, after decompression.
	maxAnswerBytes = 1 << 30
	// usageStepSeconds is how often usage is read. A minute's usage is the mean of its points.
	usageStepSeconds = 15
	// usualLookback is the default of Prometheus, Thanos and Mimir.
	usualLookback = model.Duration(5 * time.Minute)
	// victoriaLeadSeconds is how much earlier a query to VictoriaMetrics starts. That server takes a series' lookback
	// from the gaps between its samples near the range, so even a short range must come near two slow scrapes.
	victoriaLeadSeconds = 5 * civil.Minute
)

// Config is a source's "prometheus" section.
type Config struct {
	URL    string `yaml:"url"`
	Used   string `yaml:"used"`
	Actual string `yaml:"actual"`
	// Lookback is how old a scraped value may be. Without it, the server's own setting counts.
	Lookback model.Duration `yaml:"lookback"`
	Timeout  model.Duration `yaml:"timeout"`
	// HTTP holds credentials, TLS and proxy settings, as in Prometheus' own configuration.
	HTTP *config.HTTPClientConfig `yaml:"http"`
}

var queueLabel = regexp.MustCompile(`\bqueue\b`)

// NamesQueues reports whether usage is meant to come by queue.
func (c Config) NamesQueues() bool { return queueLabel.MatchString(c.Used) }

// Poller implements meter.Poller and meter.Searcher.
type Poller struct {
	base     *url.URL
	client   *http.Client
	secrets  *secret.Set
	queries  map[meter.Kind]string
	lookback model.Duration

	// These are learnt from the server's answers.
	refusesLongSearches atomic.Bool
	isVictoriaMetrics   atomic.Bool
	lastSeriesCounts    [2]atomic.Int64 // by meter.Kind
}

// New checks the configuration. Relative paths in it are read from dir.
func New(c Config, dir string) (*Poller, error) {
	base, err := url.Parse(c.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("url must be like http://127.0.0.1:9090") // The URL may hold a password.
	}
	if c.Used == "" && c.Actual == "" {
		return nil, errors.New("used is required: a PromQL query whose series have a pool label")
	}
	secrets := &secret.Set{}
	secrets.AddURL(base)
	client, err := secrets.HTTPClient(c.HTTP, dir)
	if err != nil {
		return nil, err
	}
	client.Timeout = cmp.Or(time.Duration(c.Timeout), 45*time.Second)
	return &Poller{
		base:     base,
		client:   client,
		secrets:  secrets,
		queries:  map[meter.Kind]string{meter.Used: c.Used, meter.Actual: c.Actual},
		lookback: c.Lookback,
	}, nil
}

// Kinds lists the kinds that have a query.
func (p *Poller) Kinds() []meter.Kind {
	var kinds []meter.Kind
	for _, kind := range []meter.Kind{meter.Used, meter.Actual} {
		if p.queries[kind] != "" {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Poll runs the user's query as it is written, over a range. Prometheus allows that 11,000 steps.
func (p *Poller) Poll(ctx context.Context, kind meter.Kind, span civil.Span) (meter.Answer, error) {
	query := rangeQuery{text: p.queries[kind], start: span.From, end: span.To - civil.Minute, stepSeconds: civil.Minute}
	if kind == meter.Used {
		// Each point lies in the middle of the part of the minute that it stands for. VictoriaMetrics and caching
		// front ends may move it back to a multiple of the step, which is still within that part.
		query.stepSeconds = usageStepSeconds
		query.start += usageStepSeconds/2 - civil.Minute
		query.end += usageStepSeconds/2 - usageStepSeconds
	}
	hasLead := p.isVictoriaMetrics.Load()
	if hasLead {
		query.start -= victoriaLeadSeconds
	}
	answer, err := p.run(ctx, kind, query)
	if err != nil {
		return meter.Answer{}, err
	}
	if !hasLead && p.isVictoriaMetrics.Load() {
		return p.Poll(ctx, kind, span)
	}
	if kind == meter.Used {
		answer.PointsPerMinute = civil.Minute / usageStepSeconds
	}
	answer.LookbackSeconds = int64(time.Duration(cmp.Or(p.lookback, usualLookback)) / time.Second)
	return answer, nil
}

type rangeQuery struct {
	text        string
	start, end  civil.Instant // both included
	stepSeconds int64
}

// run returns the series of a query, and the time on the server's clock.
func (p *Poller) run(ctx context.Context, kind meter.Kind, query rangeQuery) (meter.Answer, error) {
	answer, err := p.ask(ctx, kind, query)
	return answer, p.secrets.HideIn(err)
}

func (p *Poller) ask(ctx context.Context, kind meter.Kind, query rangeQuery) (meter.Answer, error) {
	response, err := p.send(ctx, query)
	if err != nil {
		return meter.Answer{}, err
	}
	defer response.Body.Close()
	reply, err := decodeReply(io.LimitReader(response.Body, maxAnswerBytes), p.lastSeriesCounts[kind].Load())
	p.lastSeriesCounts[kind].Store(int64(len(reply.series)))
	switch {
	case reply.errorMessage != "":
		cause := p.secrets.Hide(reply.errorMessage)
		return meter.Answer{}, fmt.Errorf("the %s query failed with %s: %.300q", kind, response.Status, cause)
	case response.StatusCode != http.StatusOK:
		return meter.Answer{}, fmt.Errorf("the %s query failed with %s", kind, response.Status)
	case err != nil:
		return meter.Answer{}, fmt.Errorf("the answer to the %s query cannot be read: %w", kind, err)
	}
	if err := reply.checkWhole(); err != nil {
		const partial = "the answer to the %s query may be partial, so it will be fetched again: %w"
		return meter.Answer{}, fmt.Errorf(partial, kind, err)
	}
	// VictoriaMetrics puts this header on every answer.
	if response.Header.Get("X-Server-Hostname") != "" {
		p.isVictoriaMetrics.Store(true)
	}
	answer := meter.Answer{Series: reply.series}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		answer.AsOf = civil.FromTime(date)
	}
	return answer, nil
}

func (p *Poller) send(ctx context.Context, query rangeQuery) (*http.Response, error) {
	form := url.Values{
		"query": {query.text},
		"start": {strconv.FormatInt(int64(query.start), 10)},
		"end":   {strconv.FormatInt(int64(query.end), 10)},
		"step":  {strconv.FormatInt(query.stepSeconds, 10)},
	}
	// Some servers ignore this parameter, so nothing relies on it unless the user asks.
	if p.lookback != 0 {
		form.Set("lookback_delta", p.lookback.String())
	}
	address := p.base.JoinPath("api/v1/query_range").String()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(form.Encode()))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := p.client.Do(request)
	// The error's URL may hold a secret, and errors are shown to everyone who can read the status.
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("no answer from %s: %w", p.base.Host, failure.Err)
	}
	return response, err
}
