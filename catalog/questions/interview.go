package questions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/typed"
	"poolmeter/catalog/yamlfile"
)

// Asker puts a question to the user until accept takes the answer, which it then returns.
type Asker func(q Question, accept func(answer string) error) (string, error)

// FirstCatalog is the outcome of an interview.
type FirstCatalog struct {
	// Text is the file, with a comment on each key.
	Text string
	// Begins is nil if the pool counts from when the file is applied.
	Begins *civil.Date
}

const emptyCatalog = `# What you pay for. docs/catalog.md lists every key.
# Once it is applied, start each further edit from "poolmeter catalog show", which has the console's edits too.
currency:
timezone:
`

// interview builds a catalog answer by answer.
type interview struct {
	ask  Asker
	now  civil.Instant
	text string
	// unit and currency are set once they are answered.
	unit     catalog.Unit
	currency catalog.Currency
}

// Interview asks for a catalog with one pool and its queues.
func Interview(ask Asker, now civil.Instant) (*FirstCatalog, error) {
	in := &interview{ask: ask, now: now, text: emptyCatalog}
	top, err := in.askAll(Catalog, nil)
	if err != nil {
		return nil, err
	}
	zone, err := civil.LoadZone(top["timezone"])
	if err != nil {
		return nil, err
	}
	in.currency, err = yamlfile.CurrentDefaults(nil).Currency(top["currency"])
	if err != nil {
		return nil, err
	}
	if err := in.askPool(); err != nil {
		return nil, err
	}
	begins, err := in.askBeginning(zone.Date(now))
	return &FirstCatalog{Text: in.text, Begins: begins}, err
}

func (in *interview) askPool() error {
	chosen, err := in.ask(Sizing, func(answer string) error {
		if !slices.ContainsFunc(Sizing.Choices, func(c Choice) bool { return c.Value == answer }) {
			return fmt.Errorf("%s is none of the choices", catalog.Quote(answer))
		}
		return nil
	})
	if err != nil {
		return err
	}
	sizing := catalog.Sizing(chosen)
	pool := yamlfile.Location{}.Index("pools", 0)
	err = in.edit(func(editor *yamlfile.Editor) {
		editor.Add(yamlfile.Location{}.Key("pools"), itemWithName())
		editor.Set(pool.Key(Sizing.Key), yamlfile.Text(chosen).WithComment(Sizing.Hint))
	})
	if err != nil {
		return err
	}
	if _, err := in.askAll(Pool(sizing), pool); err != nil {
		return err
	}
	return in.askQueues(sizing, pool)
}

// itemWithName is a new item whose name, still to be asked for, stands first.
func itemWithName() yamlfile.Value {
	return yamlfile.Fields(yamlfile.Field{Key: "name", Value: yamlfile.Text("")}).InBlock()
}

func (in *interview) askQueues(sizing catalog.Sizing, pool yamlfile.Location) error {
	for count := 0; ; count++ {
		withoutNext := in.text
		if err := in.edit(func(editor *yamlfile.Editor) { editor.Add(pool.Key("queues"), itemWithName()) }); err != nil {
			return err
		}
		answers, err := in.askAll(Queue(sizing), pool.Index("queues", count))
		if err != nil || answers["name"] == "" {
			in.text = withoutNext
			return err
		}
	}
}

// askAll writes the answers into an item, and returns them by key. It stops if the item is given no name.
func (in *interview) askAll(all []Question, item yamlfile.Location) (map[string]string, error) {
	answers := map[string]string{}
	for i, q := range all {
		if q.Needs != "" {
			if answers[q.Needs] == "" {
				continue
			}
			q.Optional = false
		}
		q = q.inUnit(in.unit)
		answer, err := in.ask(q, func(answer string) error { return in.accept(q, answer, item, all[i+1:]) })
		if err != nil || q.Key == "name" && answer == "" {
			return answers, err
		}
		answers[q.Key] = answer
		if q.Key == "unit" {
			in.unit = catalog.Unit(answer)
		}
	}
	return answers, nil
}

// accept keeps an answer, unless the catalog would then break a rule that no later question can mend.
func (in *interview) accept(q Question, answer string, item yamlfile.Location, later []Question) error {
	if answer == "" && q.Optional {
		return nil
	}
	if answer == "" {
		return errors.New("this one needs an answer")
	}
	value := yamlfile.Text(answer)
	if q.Number {
		number, err := typed.KindOf(q.Key).Plain(answer, in.currency)
		if err != nil {
			return fmt.Errorf("%s %w", catalog.Quote(answer), err)
		}
		value = yamlfile.Literal(number)
	}
	before := in.text
	err := in.edit(func(editor *yamlfile.Editor) { editor.Set(item.Path(q.Key), value.WithComment(q.comment())) })
	if err == nil {
		err = in.firstProblem(later)
	}
	if err != nil {
		in.text = before
	}
	return err
}

// inUnit words a question for a pool that counts something other than CUs.
func (q Question) inUnit(unit catalog.Unit) Question {
	words := strings.NewReplacer("CUs", unit.Plural(), "CU", unit.String())
	q.Unit = words.Replace(q.Unit)
	q.Hint = words.Replace(q.Hint)
	return q
}

func (q Question) comment() string {
	if q.Unit == "" {
		return q.Hint
	}
	return q.Label + " (" + q.Unit + "). " + q.Hint
}

func (in *interview) edit(change func(*yamlfile.Editor)) (err error) {
	editor := yamlfile.Edit(in.text)
	change(editor)
	in.text, err = editor.Text()
	return err
}

func (in *interview) firstProblem(later []Question) error {
	document, err := yamlfile.Read("the catalog", strings.NewReader(in.text))
	if err != nil {
		return err
	}
	_, err = document.Check(in.now, nil)
	broken, isList := errors.AsType[*catalog.ProblemList](err)
	if !isList {
		return err
	}
	for _, problem := range broken.Problems {
		if !slices.ContainsFunc(later, func(q Question) bool { return q.answers(problem.Path) }) {
			return errors.New(problem.Message)
		}
	}
	return nil
}

// answers reports whether a path ends in the question's key, or in its section.
func (q Question) answers(path catalog.Path) bool {
	section, _, _ := strings.Cut(q.Key, "/")
	return strings.HasSuffix(string(path), "/"+q.Key) || strings.HasSuffix(string(path), "/"+section)
}

func (in *interview) askBeginning(today civil.Date) (*civil.Date, error) {
	var begins *civil.Date
	_, err := in.ask(Begins, func(answer string) error {
		if answer == "" {
			return nil
		}
		date, err := ParseFirstDay(answer, today)
		if err == nil {
			begins = &date
		}
		return err
	})
	return begins, err
}

// ParseFirstDay reads the date from which a pool or a change counts.
func ParseFirstDay(text string, today civil.Date) (civil.Date, error) {
	date, err := civil.ParseDate(text, civil.UnknownOrder)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%s %w", catalog.Quote(text), err)
	case date > today:
		return 0, fmt.Errorf("%s is in the future, but a change can only count from now or from an earlier day", date)
	case date <= civil.UTC.Date(civil.Earliest):
		return 0, fmt.Errorf("%s is too long ago: it must be after 1990-01-01", date)
	}
	return date, nil
}
