package usagefile

import (
	"fmt"
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/meter"
)

const maxQueues = 1_000_000 // in one import

// names numbers the pools and the series of an import. Only here is a pool or a queue looked up by its name.
type names struct {
	history     *catalog.History
	pools       []*poolState
	poolsByText map[string]*poolState
	poolsByKey  map[catalog.Key]*poolState
	series      []seriesState
	// nullIsTeam remembers which texts such as NA name a team of the catalog.
	nullIsTeam map[string]bool
	// unknownPools are the first few that the catalog lacks.
	unknownPools []UnknownPool
}

type poolState struct {
	timeline *catalog.Timeline
	index    uint32
	// listed has the queues that the pool has in any revision.
	listed map[catalog.Key]bool
	// These two have each queue's series of samples.
	queuesByText map[string]*queueSpelling
	queuesByKey  map[catalog.Key]seriesIndex
	lastQueue    *queueSpelling
	lastBucket   *bucket
}

// queueSpelling is a cell that names a queue.
type queueSpelling struct {
	text    string
	samples seriesIndex
	// next is the one that last followed it. Files mostly repeat their order, which saves looking that up.
	next *queueSpelling
}

// seriesIndex is a place in names.series. A queue's series of samples comes right before that of its readings.
type seriesIndex uint32

func (samples seriesIndex) ofKind(kind meter.Kind) seriesIndex { return samples + seriesIndex(kind) }

type seriesState struct {
	kind  meter.Kind
	queue catalog.Name
}

func newNames(history *catalog.History) names {
	return names{
		history:     history,
		poolsByText: map[string]*poolState{},
		poolsByKey:  map[catalog.Key]*poolState{},
		nullIsTeam:  map[string]bool{},
	}
}

// isNull reports whether a cell is how a database or a statistics program prints an empty one.
func isNull(text string) bool {
	switch text {
	case "NULL", "null", `\N`, "NA", "N/A":
		return true
	}
	return false
}

func (n *names) pool(text string) (*poolState, error) {
	if pool, ok := n.poolsByText[text]; ok {
		return pool, nil
	}
	if _, err := catalog.ParseName(text); err != nil {
		return nil, fmt.Errorf("pool %s %w", catalog.Quote(text), err)
	}
	timeline, err := n.history.FindPool(text)
	if err != nil {
		n.noteUnknownPool(text)
		return nil, err
	}
	pool, ok := n.poolsByKey[timeline.Name.Key]
	if !ok {
		pool = newPoolState(timeline, uint32(len(n.pools)))
		n.pools = append(n.pools, pool)
		n.poolsByKey[timeline.Name.Key] = pool
	}
	remember(n.poolsByText, text, pool, len(n.pools))
	return pool, nil
}

func newPoolState(timeline *catalog.Timeline, index uint32) *poolState {
	pool := &poolState{
		timeline:     timeline,
		index:        index,
		listed:       map[catalog.Key]bool{},
		queuesByText: map[string]*queueSpelling{},
		lastQueue:    &queueSpelling{},
		queuesByKey:  map[catalog.Key]seriesIndex{},
	}
	for _, phase := range timeline.Phases {
		for _, queue := range phase.Pool.Queues {
			pool.listed[queue.Name.Key] = true
		}
	}
	for former := range timeline.QueueAliases {
		pool.listed[former] = true
	}
	return pool
}

// queueName returns the queue that a cell means, which is the zero Name for the whole pool.
func (p *poolState) queueName(text string) (catalog.Name, error) {
	if text == "" || isNull(text) && !p.listed[catalog.NameOf(text).Key] {
		return catalog.Name{}, nil
	}
	name, err := catalog.ParseQueueName(strings.Clone(text))
	if err != nil {
		return name, fmt.Errorf("queue %s %w", catalog.Quote(text), err)
	}
	return name, nil
}

// queue returns a queue's series of samples.
func (n *names) queue(pool *poolState, text string) (seriesIndex, error) {
	spelling := pool.lastQueue.next
	if spelling == nil || spelling.text != text {
		spelling = pool.queuesByText[text]
	}
	if spelling == nil {
		return n.newSpelling(pool, text)
	}
	pool.lastQueue.next = spelling
	pool.lastQueue = spelling
	return spelling.samples, nil
}

func (n *names) newSpelling(pool *poolState, text string) (seriesIndex, error) {
	name, err := pool.queueName(text)
	if err != nil {
		return 0, err
	}
	samples, known := pool.queuesByKey[name.Key]
	switch {
	case known:
		name = name.Respell(n.series[samples].queue)
		n.series[samples].queue = name
		n.series[samples.ofKind(meter.Actual)].queue = name
	case name.Key != "" && meter.QueueCount(pool.queuesByKey) >= catalog.MaxQueuesPerPool:
		return 0, fmt.Errorf("queue %s is over the limit of %d queues in a pool",
			catalog.Quote(text), catalog.MaxQueuesPerPool)
	case len(n.series) >= 2*maxQueues:
		return 0, fmt.Errorf("queue %s is over the limit of %d queues in one import", catalog.Quote(text), maxQueues)
	default:
		samples = seriesIndex(len(n.series))
		n.series = append(n.series, seriesState{kind: meter.Used, queue: name}, seriesState{kind: meter.Actual, queue: name})
		pool.queuesByKey[name.Key] = samples
	}
	remember(pool.queuesByText, text, &queueSpelling{text: strings.Clone(text), samples: samples}, len(pool.queuesByKey))
	return samples, nil
}

// remember caches a spelling of one of some names, but not so many that ever new spellings could fill memory.
func remember[T any](cache map[string]T, text string, value T, names int) {
	if len(cache) < 2*names+16 {
		cache[strings.Clone(text)] = value
	}
}

// listsQueue reports whether any pool has ever had a queue of that name.
func (n *names) listsQueue(text string) bool {
	key := catalog.NameOf(text).Key
	isAlias := slices.ContainsFunc(n.history.Pools(), func(p *catalog.Timeline) bool { return p.QueueAliases[key] != nil })
	return isAlias || n.anyQueue(func(queue catalog.Queue) bool { return queue.Name.Key == key })
}

// team returns the team that a cell means, which may be none. An error follows the quoted text.
func (n *names) team(text string) (catalog.Name, error) {
	team, err := catalog.ParseTeam(text)
	if err != nil || !isNull(text) {
		return team, err
	}
	isTeam, known := n.nullIsTeam[text]
	if !known {
		isTeam = n.listsTeam(team)
		n.nullIsTeam[text] = isTeam
	}
	if !isTeam {
		return catalog.Name{}, nil
	}
	return team, nil
}

// listsTeam reports whether any queue has ever belonged to a team.
func (n *names) listsTeam(team catalog.Name) bool {
	return n.anyQueue(func(queue catalog.Queue) bool { return queue.Team.Key == team.Key })
}

func (n *names) anyQueue(matches func(catalog.Queue) bool) bool {
	for _, pool := range n.history.Pools() {
		for _, phase := range pool.Phases {
			if slices.ContainsFunc(phase.Pool.Queues, matches) {
				return true
			}
		}
	}
	return false
}
