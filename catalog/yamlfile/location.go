package yamlfile

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"poolmeter/catalog"
)

// Location names a place in a catalog file, such as InPool("etl").Item("queues", "reports").Key("max_cu").
// The zero Location is the top of the file.
type Location []step

// step is a key of a mapping or, with matches, an item of a list.
type step struct {
	key     string
	matches func(index int, item *yaml.Node) bool
	label   string // for messages
}

func (s step) isItem() bool { return s.matches != nil }

// InPool is the location of a pool.
func InPool(name string) Location { return Location{}.Item("pools", name) }

// Key goes to the value of a key.
func (l Location) Key(key string) Location {
	return append(slices.Clone(l), step{key: key, label: key})
}

// Item goes to the item with a name in a list: accounts, pools, queues, plans or schedules.
func (l Location) Item(list, name string) Location {
	key := catalog.NameOf(name).Key
	sameName := func(_ int, item *yaml.Node) bool {
		written, ok := lookUp(item, "name")
		return ok && catalog.NameOf(written.value.Value).Key == key
	}
	return append(l.Key(list), step{key: "name", matches: sameName, label: catalog.Quote(name)})
}

// Policy goes from a queue to the policy with the same period and days, however the file spells those.
func (l Location) Policy(like catalog.TimedPolicy) Location {
	sameTimes := func(_ int, item *yaml.Node) bool {
		m := newMapping(catalog.Top(), item)
		return required(m, "period", catalog.ParsePeriod) == like.Period && decodeDays(m, "") == like.Days()
	}
	return append(l.Key("policies"), step{key: "period", matches: sameTimes, label: like.Label()})
}

// Index goes to an item by its place in a list, so that it is still found after an edit of what identifies it.
func (l Location) Index(list string, index int) Location {
	samePlace := func(place int, _ *yaml.Node) bool { return place == index }
	return append(l.Key(list), step{matches: samePlace, label: strconv.Itoa(index + 1)})
}

// String names the place for a message.
func (l Location) String() string {
	labels := make([]string, len(l))
	for i, s := range l {
		labels[i] = s.label
	}
	return strings.Join(labels, " ")
}
