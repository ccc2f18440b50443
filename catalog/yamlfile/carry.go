package yamlfile

import (
	"cmp"
	"fmt"
	"slices"

	"poolmeter/catalog"
	"poolmeter/internal/refusal"
)

// Patch is what one catalog file changes in another, in a form that can be carried to a third.
// It leaves out renames, since those count for all revisions as it is.
type Patch struct {
	edits    []edit
	defaults Defaults
	edited   *Document
}

// edit makes one change to a mapping of the file that a patch is carried to.
type edit func(e *Editor, target spot) error

// spot is a mapping of that file. Its outline is nil for a section that the file lacks.
type spot struct {
	*outline
	at Location
}

func (s spot) reading(key string) reading {
	if s.outline == nil {
		return reading{}
	}
	return s.readings[key]
}

// Diff returns what the edited file changes in the base. The history says which names belong together.
func Diff(base, edited *Document, history *catalog.History) (*Patch, error) {
	defaults := CurrentDefaults(history.Currencies())
	before, err := base.outline(defaults)
	if err != nil {
		return nil, err
	}
	after, err := edited.outline(defaults)
	if err != nil {
		return nil, err
	}
	return &Patch{edits: differ{history: history}.mappings(before, after), defaults: defaults, edited: edited}, nil
}

// IsEmpty reports whether the patch changes nothing.
func (p *Patch) IsEmpty() bool { return len(p.edits) == 0 }

// CarryTo returns a file with the patch's changes, and with its own comments and layout. It checks no rule.
// A value is set whatever the file had. A change to an item that the file lacks is refused.
func (p *Patch) CarryTo(target *Document) (*Document, error) {
	if p.IsEmpty() {
		return target, nil
	}
	target, err := target.withAccountNamesOf(p.edited)
	if err != nil {
		return nil, err
	}
	top, err := target.outline(p.defaults)
	if err != nil {
		return nil, err
	}
	editor := Edit(target.Text)
	if err := applyAll(p.edits, editor, spot{outline: top}); err != nil {
		return nil, err
	}
	return target.edited(editor)
}

func applyAll(edits []edit, e *Editor, target spot) error {
	for _, apply := range edits {
		if err := apply(e, target); err != nil {
			return err
		}
	}
	return nil
}

// differ compares outlines.
type differ struct {
	history *catalog.History
	// pool is the one whose keys are being compared, if any.
	pool catalog.Name
}

func (d differ) mappings(before, after *outline) []edit {
	keys := slices.Clone(after.keys)
	for _, key := range before.keys {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	var edits []edit
	for _, key := range keys {
		edits = append(edits, d.key(key, before, after)...)
	}
	return edits
}

func (d differ) key(key string, parentBefore, parentAfter *outline) []edit {
	before, after := parentBefore.readings[key], parentAfter.readings[key]
	switch {
	case kindOfItem[key] != "" && len(before.items)+len(after.items) > 0:
		return d.items(key, before.items, after.items)
	case key == "name" && isItem(parentAfter):
		return nil
	case key == "formerly":
		return changeMembers(key, nil, membersMissingFrom(after.members, before.members))
	case key == "except" || key == "dates":
		added := membersMissingFrom(before.members, after.members)
		return changeMembers(key, added, membersMissingFrom(after.members, before.members))
	case before.section != nil && after.section != nil:
		return inSection(key, d.mappings(before.section, after.section))
	case !before.differs(after):
		return nil
	}
	return []edit{func(e *Editor, target spot) error {
		e.Set(target.at.Key(key), Value{after.node})
		return nil
	}}
}

func inSection(key string, edits []edit) []edit {
	if len(edits) == 0 {
		return nil
	}
	return []edit{func(e *Editor, target spot) error {
		return applyAll(edits, e, spot{outline: target.reading(key).section, at: target.at.Key(key)})
	}}
}

func membersMissingFrom(list, members []member) []member {
	return slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		return slices.ContainsFunc(list, func(other member) bool { return other.value == m.value })
	})
}

// changeMembers keeps the other entries that the target's list has.
func changeMembers(key string, added, removed []member) []edit {
	if len(added)+len(removed) == 0 {
		return nil
	}
	return []edit{func(e *Editor, target spot) error {
		had := target.reading(key)
		kept := membersMissingFrom(removed, had.members)
		list := *cmp.Or(had.node, Texts().node)
		list.Content = nil
		for _, m := range append(kept, membersMissingFrom(kept, added)...) {
			list.Content = append(list.Content, m.node)
		}
		if len(list.Content) == 0 {
			e.Remove(target.at.Key(key))
		} else {
			e.Set(target.at.Key(key), Value{&list})
		}
		return nil
	}}
}

// kindOfItem has the lists whose items can be told apart, and what a message calls one.
// Dated prices, packages and fees go as a whole, since only the newest list counts. So do tiers, which have no names.
var kindOfItem = map[string]string{
	"teams":     "team",
	"calendars": "calendar",
	"accounts":  "account",
	"pools":     "pool",
	"queues":    "queue",
	"policies":  "policy",
	"plans":     "plan",
	"schedules": "schedule",
}

// isItem is false for a seller or a buyer, whose name is just text.
func isItem(o *outline) bool {
	_, named := o.readings["name"].value.(catalog.Name)
	return named
}

// nameOf returns an item's name as its file has it. A policy goes by its period and days.
func nameOf(item *outline) catalog.Name {
	if name, ok := item.readings["name"].value.(catalog.Name); ok {
		return name
	}
	return catalog.NameOf(timesOf(item).Label())
}

// timesOf returns a policy's period and days.
func timesOf(item *outline) catalog.TimedPolicy {
	period, _ := item.readings["period"].value.(catalog.Period)
	days, _ := item.readings["days"].value.(catalog.Weekdays)
	return catalog.TimedPolicy{Period: period, DaysOff: catalog.EveryDay &^ days}
}

func locate(item *outline, list string, parent Location) Location {
	if list == "policies" {
		return parent.Policy(timesOf(item))
	}
	return parent.Item(list, nameOf(item).Text)
}

// identity is the same for an item in every file, through renames too.
func (d differ) identity(list string, item *outline) catalog.Key {
	switch list {
	case "accounts":
		return d.history.AccountKey(nameOf(item).Key)
	case "pools":
		return d.history.CurrentPoolName(nameOf(item)).Key
	case "queues":
		return d.history.CurrentQueueName(d.pool, nameOf(item)).Key
	}
	return nameOf(item).Key
}

func (d differ) byIdentity(list string, items []*outline) map[catalog.Key]*outline {
	found := make(map[catalog.Key]*outline, len(items))
	for _, item := range items {
		found[d.identity(list, item)] = item
	}
	return found
}

// within returns the differ for the keys of an item.
func (d differ) within(list string, item *outline) differ {
	if list == "pools" {
		d.pool = nameOf(item)
	}
	return d
}

// itemChange is an item that a patch adds, removes or edits.
type itemChange struct {
	before, after *outline // nil in the file that lacks it
	edits         []edit
}

func (d differ) items(list string, before, after []*outline) []edit {
	inBefore, inAfter := d.byIdentity(list, before), d.byIdentity(list, after)
	var changes []itemChange
	for _, item := range before {
		if inAfter[d.identity(list, item)] == nil {
			changes = append(changes, itemChange{before: item})
		}
	}
	for _, item := range after {
		change := itemChange{before: inBefore[d.identity(list, item)], after: item}
		if change.before != nil {
			change.edits = d.within(list, item).mappings(change.before, item)
		}
		if change.before == nil || len(change.edits) > 0 {
			changes = append(changes, change)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return []edit{func(e *Editor, target spot) error {
		inTarget := d.byIdentity(list, target.reading(list).items)
		for _, change := range changes {
			item := cmp.Or(change.after, change.before)
			if err := d.carryItem(e, target.at, list, change, inTarget[d.identity(list, item)]); err != nil {
				return err
			}
		}
		return nil
	}}
}

// carryItem changes one item of a list. had is that item in the target, or nil.
func (d differ) carryItem(e *Editor, parent Location, list string, change itemChange, had *outline) error {
	subject := kindOfItem[list] + " " + catalog.Quote(nameOf(cmp.Or(change.after, change.before)).Text)
	switch {
	case change.after == nil:
		if had != nil {
			e.Remove(locate(had, list, parent))
		}
	case change.before == nil && had == nil:
		e.Add(parent.Key(list), Value{change.after.node})
	case change.before == nil:
		if len(d.within(list, had).mappings(had, change.after)) > 0 {
			return refusal.Invalid.Errorf("%s is new in the file, but is there already with other settings", subject)
		}
	case had == nil:
		return refusal.Invalid.Errorf("%s is changed in the file, but is not there yet", subject)
	default:
		if err := applyAll(change.edits, e, spot{outline: had, at: locate(had, list, parent)}); err != nil {
			return fmt.Errorf("%s, %w", subject, err)
		}
	}
	return nil
}
