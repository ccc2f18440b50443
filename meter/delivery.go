package meter

import "poolmeter/catalog"

// Delivery is one block of a file or a push. Its points have no provenance yet.
type Delivery struct {
	Pool  catalog.Key
	From  string // the file's name
	Block Block
	// Repeated counts the rows that said what another row did. Superseded counts those that a later row of their minute replaced.
	Repeated, Superseded int64
}

// Deliveries is a file or a push, ready to be taken whole or not at all.
type Deliveries interface {
	// Blocks visits the facts pool by pool, and hour by hour.
	Blocks(visit func(Delivery) error) error
}

// Stamp gives every point of the block a provenance.
func (b Block) Stamp(from Provenance) {
	for _, series := range b.Series {
		for i := range series.Points {
			series.Points[i].Provenance = from
		}
	}
}
