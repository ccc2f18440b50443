package invoice

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// Fingerprint changes whenever what a draft bills, or who bears it, does. A person who has checked a draft closes it
// with this, so that no other gets frozen.
func (inv *Invoice) Fingerprint() string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q %s\n", inv.Seller.Party, inv.Account.Buyer, inv.Account.Currency.Code)
	for _, line := range inv.Lines {
		_, _ = fmt.Fprintf(hash, "%q %q %s %q %s %s\n",
			line.Pool.Text, line.Item.Name.Text, line.Kind, line.Text(), line.Amount, line.TaxPercent)
		writeBearers(hash, line.Effects())
	}
	writeBearers(hash, inv.Chargeback)
	return hex.EncodeToString(hash.Sum(nil))
}

func writeBearers(hash io.Writer, rows []QueueCharge) {
	for _, row := range rows {
		for _, part := range row.Teams {
			_, _ = fmt.Fprintf(hash, "%q %q %q %s\n", row.Pool.Key, row.Queue.Key, part.Team.Key, part.Amount)
		}
	}
}
