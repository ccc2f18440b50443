package store

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/scheduler"
)

// Boosts returns each pool's boosts, under the names that they were stored with.
func (t *Tx) Boosts() (map[catalog.Key]scheduler.Boosts, error) {
	boosts := map[catalog.Key]scheduler.Boosts{}
	err := t.each("Boosts", func(scan scanner) error {
		var pool catalog.Key
		var queue string
		var b scheduler.Boost
		err := scan(&b.Number, &pool, &queue, &b.CU, &b.From, &b.To, &b.Until, &b.Reason, &b.RecordedAt,
			&b.Author, &b.EndedBy)
		b.Queue = catalog.NameOf(queue)
		boosts[pool] = append(boosts[pool], b)
		return err
	})
	return boosts, err
}

// AddBoost stores a boost, and returns its number.
func (t *Tx) AddBoost(pool catalog.Key, b scheduler.Boost) (int64, error) {
	number, _, err := value[int64](t, "AddBoost",
		pool, b.Queue.Text, int64(b.CU), b.From, b.Until, b.Reason, b.RecordedAt, b.Author)
	return number, err
}

// EndBoost stores a boost's new end, which must be earlier than any that it has.
func (t *Tx) EndBoost(b scheduler.Boost, now civil.Instant) error {
	return t.exec("EndBoost", b.Number, b.To, now, b.EndedBy)
}
