package console

import (
	"cmp"
	"net/http"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/exporter/report"
	"poolmeter/internal/ledger/revisions"
	"poolmeter/internal/refusal"
	"poolmeter/rating/advisor"
	"poolmeter/rating/money"
)

// advisedPerPage is small, since each pool takes a search through weeks of usage.
const advisedPerPage = 6

type adviceListPage struct {
	frame
	Pools paged[adviceRow]
}

// adviceRow has either a pool's advice, or the reason why there is none.
type adviceRow struct {
	Pool    string
	Pieces  []advicePiece
	Refusal string
}

type advicePiece struct {
	*advisor.Piece
	Sentence string
}

// ExtraCost returns what following the advice costs a month, or nil if it costs nothing.
func (p advicePiece) ExtraCost() *money.Amount {
	if p.MonthlySaving.Minor.Sign() >= 0 {
		return nil
	}
	return new(p.MonthlySaving.Negated())
}

func (v *visit) adviceList() error {
	history, err := v.Ledger.Catalog(v.ctx)
	if err != nil {
		return err
	}
	var rows []adviceRow
	for _, pool := range history.Pools() {
		if pool.At(v.now) != nil && history.ShowsAt(pool, v.now) {
			rows = append(rows, adviceRow{Pool: pool.Name.Text})
		}
	}
	rows = search(v, rows, func(r adviceRow) string { return r.Pool })
	p := adviceListPage{frame: v.frame("advice", "Advice"), Pools: pageOf(v, "pools", advisedPerPage, rows)}
	for i := range p.Pools.Rows {
		if err := v.addAdvice(&p.Pools.Rows[i]); err != nil {
			return err
		}
	}
	return v.show(http.StatusOK, "advice-list", p)
}

func (v *visit) addAdvice(row *adviceRow) error {
	review, err := revisions.Advise(v.ctx, v.Ledger, advisor.Request{Pool: row.Pool})
	if isServerFault(err) {
		return err
	}
	if err != nil {
		row.Refusal = wording.Message(err)
		return nil
	}
	worded := report.NewAdvices(review, wording)[0]
	addPiece := func(words report.Recommendation) {
		piece := review.Pools[0].Piece(words.Topic)
		row.Pieces = append(row.Pieces, advicePiece{Piece: piece, Sentence: words.Sentence})
	}
	if worded.Subscription != nil {
		addPiece(worded.Subscription.Recommendation)
	}
	if shape := cmp.Or(worded.Schedules, worded.Policies); shape != nil {
		addPiece(shape.Recommendation)
	}
	if worded.Package != nil && (!worded.Package.Keep || len(row.Pieces) == 0) {
		addPiece(worded.Package.Recommendation)
	}
	return nil
}

// adviceDates are the first and the last day to learn from.
type adviceDates struct{ First, Last civil.Date }

// parameters returns the dates as pairs for a link.
func (d adviceDates) parameters() []string {
	return []string{"from", d.First.String(), "to", d.Last.String()}
}

// askedAdviceDates reads them from the query. The default is the advisor's own.
func (v *visit) askedAdviceDates(zone *civil.Zone) (adviceDates, error) {
	weeks, err := advisor.LastWeeks(zone, v.now)
	if err != nil {
		return adviceDates{}, err
	}
	first, err := v.date("from", zone.Date(weeks.From))
	if err != nil {
		return adviceDates{}, err
	}
	last, err := v.date("to", zone.Date(weeks.To-1))
	return adviceDates{First: first, Last: last}, err
}

func (v *visit) advise(pool string, dates adviceDates) (*advisor.Review, error) {
	onPoolsClock := func(zone *civil.Zone, _ civil.Instant) (civil.Span, error) {
		return zone.Dates(dates.First, dates.Last), nil
	}
	request := advisor.Request{Pool: pool, Range: onPoolsClock}
	if typed := strings.TrimSpace(v.query.Get("package_price")); typed != "" {
		price, err := catalog.ParsePrice(typed)
		if err != nil {
			return nil, refusal.Invalid.Errorf("the package price: %w", err)
		}
		request.PackagePrice = &price
	}
	return revisions.Advise(v.ctx, v.Ledger, request)
}

type advicePage struct {
	poolFrame
	Dates   adviceDates
	Refusal string
	Advice  report.Advice
	// Shape is the advice on schedules or on policies, whichever sizes the pool. It may be nil.
	Shape          *report.ShapeAdvice
	Curve, Profile *chart
}

// ApplyLink leads to the review of a piece of advice.
func (p advicePage) ApplyLink(topic advisor.Topic) string {
	return p.Link("/edit/advice", append(p.Dates.parameters(), "topic", string(topic))...)
}

func (v *visit) advice() error {
	pool, err := v.poolFrame("Advice")
	if err != nil {
		return err
	}
	dates, err := v.askedAdviceDates(pool.Pool.Zone)
	if err != nil {
		return err
	}
	p := advicePage{poolFrame: pool, Dates: dates}
	p.Section = "advice"
	review, err := v.advise(p.Name, dates)
	if isServerFault(err) {
		return err
	}
	if err != nil {
		p.Refusal = wording.Message(err)
	} else {
		p.addReview(review)
	}
	return v.show(http.StatusOK, "advice", p)
}

func (p *advicePage) addReview(review *advisor.Review) {
	p.Advice = report.NewAdvices(review, wording)[0]
	p.Shape = cmp.Or(p.Advice.Schedules, p.Advice.Policies)
	advice := review.Pools[0]
	if advice.Subscription != nil && len(advice.Subscription.Curve) > 0 {
		p.Curve = costCurveChart(advice.Subscription, advice.Unit)
	}
	reshaping := cmp.Or(advice.Schedules, advice.Policies)
	if reshaping != nil && len(reshaping.Profile) > 0 {
		p.Profile = profileChart(reshaping.Profile, p.Pool.Zone, advice.Unit)
	}
}

func adviceForm(e *poolEdit) (*form, error) {
	dates, err := e.askedAdviceDates(e.pool.Zone)
	if err != nil {
		return nil, err
	}
	review, err := e.advise(e.pool.Name.Text, dates)
	if err != nil {
		return nil, err
	}
	topic := e.query.Get("topic")
	piece := review.Pools[0].Piece(advisor.Topic(topic))
	if piece == nil || !piece.Writable() {
		return nil, notFound("there is no change to make on %s", catalog.Quote(topic))
	}
	return &form{
		Heading: "Follow the advice on the " + string(piece.Topic),
		Back:    e.link("/pool/advice", dates.parameters()...),
		rewrite: func(string) (string, error) { return review.Catalog(piece) },
	}, nil
}
