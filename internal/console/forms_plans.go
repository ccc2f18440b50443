package console

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/catalog/yamlfile"
)

// askedPlan returns the plan that the query names, and where it stands in the catalog's text.
func (e *poolEdit) askedPlan() (*catalog.Plan, yamlfile.Location, error) {
	plan := e.pool.Plan(e.nameKey("plan"))
	if plan == nil {
		return nil, nil, e.lacks("plan")
	}
	return plan, e.poolLocation().Item("plans", plan.Name.Text), nil
}

// planForm edits the plan that the query names, or else creates one.
func planForm(e *poolEdit) (*form, error) {
	size := &field{
		Key: "elastic_cu", Label: "Elastic " + e.pool.Unit.Plural(), Kind: numberField,
		Hint: "On top of the " + cus(e.pool.Subscription.CU) + " reserved " + e.pool.Unit.Plural() + ".",
	}
	f := &form{
		Intro: "A plan says how many " + e.pool.Unit.Plural() + " to add. It costs nothing until a schedule names it.",
		Back:  e.link("/plans"),
	}
	if !e.query.Has("plan") {
		f.Heading = "Create a plan"
		f.Fields = fields{nameField(), size}
		return f.addsTo(e.poolLocation().Key("plans")), nil
	}
	plan, location, err := e.askedPlan()
	if err != nil {
		return nil, err
	}
	size.Was = cuInput(plan.ElasticCU)
	f.Heading = "Edit plan " + plan.Name.Text
	f.Fields = fields{size}
	return f.updates(location), nil
}

func deletePlanForm(e *poolEdit) (*form, error) {
	plan, location, err := e.askedPlan()
	if err != nil {
		return nil, err
	}
	f := &form{
		Heading: "Delete plan " + plan.Name.Text,
		Intro:   "A plan can go once no schedule names it.",
		Back:    e.link("/plans"),
	}
	return f.removes(location), nil
}

// askedSchedule returns the schedule that the query names, and where it stands in the catalog's text.
func (e *poolEdit) askedSchedule() (*catalog.Schedule, yamlfile.Location, error) {
	schedule := e.pool.Schedule(e.nameKey("schedule"))
	if schedule == nil {
		return nil, nil, e.lacks("schedule")
	}
	return schedule, e.poolLocation().Item("schedules", schedule.Name.Text), nil
}

// scheduleForm edits the schedule that the query names, or else adds one.
func scheduleForm(e *poolEdit) (*form, error) {
	if !e.query.Has("schedule") {
		return addScheduleForm(e), nil
	}
	schedule, location, err := e.askedSchedule()
	if err != nil {
		return nil, err
	}
	f := &form{
		Heading: "Edit schedule " + schedule.Name.Text,
		Back:    e.link("/plans"),
		Fields:  e.scheduleFields(schedule),
	}
	return f.updates(location), nil
}

func addScheduleForm(e *poolEdit) *form {
	suggested := &catalog.Schedule{
		From:   e.pool.Zone.Date(e.now),
		Until:  civil.NoEnd,
		Days:   catalog.EveryDay,
		Period: catalog.Period{StartMinute: 9 * 60, EndMinute: 11 * 60},
	}
	f := &form{
		Heading: "Add a schedule",
		Back:    e.link("/plans"),
		Fields:  append(fields{nameField()}, e.scheduleFields(suggested)...),
	}
	f.firstDate = f.Fields[slices.IndexFunc(f.Fields, func(input *field) bool { return input.Key == "from" })]
	return f.addsTo(e.poolLocation().Key("schedules"))
}

func (e *poolEdit) scheduleFields(schedule *catalog.Schedule) fields {
	period := newPeriodField(e.pool.Zone, 10, schedule.Period.String())
	period.Group = "When it runs"
	return fields{
		e.planChoice(schedule.Plan.Key),
		period,
		newDaysField(schedule.Days),
		{Key: "from", Label: "First date", Kind: dateField, Was: schedule.From.String()},
		newLastDateField("until", "Last date", schedule.Until),
		newExceptField(schedule.Except),
	}
}

// planChoice offers the pool's plans, starting from the one with a key, or else the first.
func (e *poolEdit) planChoice(chosen catalog.Key) *field {
	choice := &field{Key: "plan", Label: "Plan", Kind: choiceField}
	for i, plan := range e.pool.Plans {
		choice.Options = append(choice.Options, plan.Name.Text)
		if i == 0 || plan.Name.Key == chosen {
			choice.Was = plan.Name.Text
		}
	}
	return choice
}

func disableScheduleForm(e *poolEdit) (*form, error) {
	return switchScheduleForm(e, "Disable", yamlfile.Literal("true"))
}

func enableScheduleForm(e *poolEdit) (*form, error) {
	return switchScheduleForm(e, "Enable", yamlfile.Value{}) // The zero Value takes the key out.
}

func switchScheduleForm(e *poolEdit, verb string, disabled yamlfile.Value) (*form, error) {
	schedule, location, err := e.askedSchedule()
	if err != nil {
		return nil, err
	}
	f := &form{Heading: verb + " schedule " + schedule.Name.Text, Back: e.link("/plans"), neverSetsUp: true}
	return f.changes(func(editor *yamlfile.Editor) { editor.Set(location.Key("disabled"), disabled) }), nil
}

func deleteScheduleForm(e *poolEdit) (*form, error) {
	schedule, location, err := e.askedSchedule()
	if err != nil {
		return nil, err
	}
	f := &form{Heading: "Delete schedule " + schedule.Name.Text, Back: e.link("/plans")}
	return f.removes(location), nil
}
