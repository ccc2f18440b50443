package console

import (
	"slices"
	"strconv"

	"poolmeter/catalog"
	"poolmeter/catalog/yamlfile"
)

// askedQueue returns the queue that the query names, and where it stands in the catalog's text.
func (e *poolEdit) askedQueue() (*catalog.Queue, yamlfile.Location, error) {
	queue := e.pool.Queue(e.nameKey("queue"))
	if queue == nil {
		return nil, nil, e.lacks("queue")
	}
	return queue, e.poolLocation().Item("queues", queue.Name.Text), nil
}

// queueForm edits the queue that the query names, or else adds one.
func queueForm(e *poolEdit) (*form, error) {
	if !e.query.Has("queue") {
		return addQueueForm(e), nil
	}
	queue, location, err := e.askedQueue()
	if err != nil {
		return nil, err
	}
	f := &form{Heading: "Edit queue " + queue.Name.Text, Back: e.link("/queues"), Fields: e.queueFields(queue)}
	return f.updates(location), nil
}

func addQueueForm(e *poolEdit) *form {
	suggested := &catalog.Queue{
		Purpose: catalog.Compute,
		Default: catalog.Policy{MaxCU: catalog.Unlimited, Priority: 1},
		Owner:   e.caller.Name,
	}
	f := &form{
		Heading: "Add a queue",
		Back:    e.link("/queues"),
		Fields:  append(fields{nameField()}, e.queueFields(suggested)...),
	}
	f.addsQueue = true
	return f.addsTo(e.poolLocation().Key("queues"))
}

func deleteQueueForm(e *poolEdit) (*form, error) {
	queue, location, err := e.askedQueue()
	if err != nil {
		return nil, err
	}
	f := &form{Heading: "Delete queue " + queue.Name.Text, Back: e.link("/queues")}
	return f.removes(location), nil
}

func (e *poolEdit) queueFields(queue *catalog.Queue) fields {
	sizedByQueues := e.pool.Sizing == catalog.ByQueues
	bounds := e.boundFields("Default policy, for all day", queue.Default, sizedByQueues)
	description := fields{
		{
			Key: "type", Group: "Description", Label: "Type", Kind: choiceField, Optional: true,
			Options: []string{"sql", "general"}, Was: queue.Type,
		},
		{Key: "engine", Label: "Engine", Kind: textField, Optional: true, Was: queue.Engine},
		{
			Key: "team", Label: "Team", Kind: textField, Optional: true,
			Was: queue.Team.Text, Hint: "Chargeback is totalled by it.",
		},
		{Key: "project", Label: "Project", Kind: textField, Optional: true, Was: queue.Project},
		{Key: "owner", Label: "Owner", Kind: textField, Optional: true, Was: queue.Owner},
	}
	if e.pool.Sizing == catalog.ByPlans {
		description = append(description, purposeField(queue.Purpose, e.pool.Unit))
	}
	return slices.Concat(bounds, description)
}

func purposeField(was catalog.Purpose, unit catalog.Unit) *field {
	f := &field{
		Key: "purpose", Label: "Purpose", Kind: choiceField,
		Was: string(was), Hint: "It decides whether the queue may use elastic " + unit.Plural() + ".",
	}
	purposes := []catalog.Purpose{
		catalog.Compute, catalog.Integration, catalog.Service, catalog.Development, catalog.Model,
	}
	for _, purpose := range purposes {
		f.Options = append(f.Options, string(purpose))
	}
	return f
}

// boundFields are a policy's minimum, maximum and priority, under a heading.
func (e *poolEdit) boundFields(heading string, policy catalog.Policy, needsMaximum bool) fields {
	return fields{
		{
			Key: "min_cu", Group: heading, Label: settingLabel("min_cu"), Kind: numberField, Optional: true,
			Unit: e.pool.Unit.Plural(), Was: cuInput(policy.MinCU),
		},
		{
			Key: "max_cu", Label: settingLabel("max_cu"), Kind: numberField, Optional: !needsMaximum,
			Unit: e.pool.Unit.Plural(), Was: cuInput(policy.MaxCU),
		},
		{
			Key: "priority", Label: "Priority", Kind: numberField, Optional: true,
			Was: strconv.Itoa(policy.Priority), Hint: "The higher one gets spare " + e.pool.Unit.Plural() + " first.",
		},
	}
}

// askedPolicy returns the queue's policy whose label the query has, and where it stands in the catalog's text.
func (e *poolEdit) askedPolicy(
	queue *catalog.Queue, at yamlfile.Location,
) (catalog.TimedPolicy, yamlfile.Location, error) {
	for i, policy := range queue.Policies {
		if policy.Label() == e.query.Get("policy") {
			return policy, at.Index("policies", i), nil
		}
	}
	moved, err := e.movedPolicy(queue, e.query.Get("policy"))
	if err != nil {
		return catalog.TimedPolicy{}, nil, err
	}
	if moved < 0 {
		return catalog.TimedPolicy{}, nil, e.lacks("policy")
	}
	e.query.Set("policy", queue.Policies[moved].Label())
	return queue.Policies[moved], at.Index("policies", moved), nil
}

// policyTimeFields say when a policy applies.
func (e *poolEdit) policyTimeFields(policy catalog.TimedPolicy) fields {
	days := newDaysField(policy.Days())
	days.Hint = "Days and exceptions speak of the date on which the period starts."
	return fields{newPeriodField(e.pool.Zone, 60, policy.Period.String()), days, newExceptField(policy.Except)}
}

const policyIntro = "In its period it replaces the default policy. A field left empty is the default policy's."

// policyForm edits the policy that the query names, or else adds one.
func policyForm(e *poolEdit) (*form, error) {
	queue, queueLocation, err := e.askedQueue()
	if err != nil {
		return nil, err
	}
	if !e.query.Has("policy") {
		return addPolicyForm(e, queue, queueLocation), nil
	}
	policy, location, err := e.askedPolicy(queue, queueLocation)
	if err != nil {
		return nil, err
	}
	bounds := e.boundFields("Bounds", policy.Policy, false)
	for i, inherited := range e.boundFields("Bounds", queue.Default, false) {
		e.showInherited(bounds[i], location, inherited.Was)
	}
	f := &form{
		Heading: "Edit a policy of " + queue.Name.Text,
		Intro:   policyIntro,
		Back:    e.link("/queues"),
		Fields:  slices.Concat(e.policyTimeFields(policy), bounds),
	}
	return f.updates(location), nil
}

func addPolicyForm(e *poolEdit, queue *catalog.Queue, queueLocation yamlfile.Location) *form {
	suggested := catalog.TimedPolicy{Period: catalog.Period{StartMinute: 9 * 60, EndMinute: 18 * 60}}
	bounds := e.boundFields("Bounds", queue.Default, false)
	for _, bound := range bounds {
		bound.Placeholder = bound.Was
		bound.Was = ""
	}
	f := &form{
		Heading: "Add a policy to " + queue.Name.Text,
		Intro:   policyIntro,
		Back:    e.link("/queues"),
		Fields:  slices.Concat(e.policyTimeFields(suggested), bounds),
	}
	return f.addsTo(queueLocation.Key("policies"))
}

func deletePolicyForm(e *poolEdit) (*form, error) {
	queue, queueLocation, err := e.askedQueue()
	if err != nil {
		return nil, err
	}
	policy, location, err := e.askedPolicy(queue, queueLocation)
	if err != nil {
		return nil, err
	}
	f := &form{Heading: "Delete policy " + policy.Label() + " of " + queue.Name.Text, Back: e.link("/queues")}
	return f.removes(location), nil
}
