package catalog

import (
	"fmt"
	"slices"
)

func checkTiers(atOwner Place, tiers []Tier) {
	for i := 1; i < len(tiers); i++ {
		at := atOwner.Item("tiers", i, "tier", Name{})
		atEarlier := atOwner.Item("tiers", i-1, "tier", Name{})
		readable := at.Readable("above_cu_hours") && atEarlier.Readable("above_cu_hours")
		if readable && tiers[i].Above <= tiers[i-1].Above {
			at.Breaks(TiersOutOfOrder{}).Report("above_cu_hours",
				"above_cu_hours %s is not above the %s of the tier before; list tiers from the lowest",
				tiers[i].Above, tiers[i-1].Above)
		}
	}
}

func (c *Catalog) checkContract(atAccount Place, account *Account) {
	checkUniqueNames(atAccount, "packages", "package", account.Packages)
	checkUniqueNames(atAccount, "fees", "fee", account.Fees)
	for i, bought := range account.Packages {
		at := atAccount.Item("packages", i, "package", bought.Name)
		for j, name := range bought.Pools {
			key := fmt.Sprintf("pools/%d", j)
			if at.Readable(key) {
				c.checkPoolCanDraw(at, key, name, account)
			}
		}
	}
	for i, fee := range account.Fees {
		at := atAccount.Item("fees", i, "fee", fee.Name)
		checkDates(at, fee.From, fee.Until)
		anyWeight := slices.ContainsFunc(fee.Weights, func(w TeamWeight) bool { return w.Weight > 0 })
		if fee.Split == SplitByWeights && !anyWeight && at.Readable("split") {
			at.Breaks(NoWeights{}).Report("split", "the weights of split are all zero, so no team would bear the fee")
		}
	}
}

// checkPoolCanDraw checks that a package of the account may name the pool.
func (c *Catalog) checkPoolCanDraw(at Place, key string, name Name, account *Account) {
	i := slices.IndexFunc(c.Pools, func(pool *Pool) bool { return indexOfName(pool.names(), name) >= 0 })
	switch {
	case i < 0:
		fault := Unlisted{Kind: "pool", Name: name, Hint: Hint(name.Text, namesOf(c.Pools))}
		at.Breaks(fault).Report(key, "pool %s %v", Quote(name.Text), fault)
	case c.Pools[i].Account != account.Name.Key:
		at.Report(key, "pool %s belongs to account %s, and a package serves only its own account's pools",
			Quote(name.Text), Quote(string(c.Pools[i].Account)))
	}
}

// checkVendorIDs keeps a row of the vendor's bill from belonging to two pools.
func checkVendorIDs(top Place, pools []*Pool) {
	owners := map[string]Name{}
	for i, pool := range pools {
		owner, taken := owners[pool.VendorID]
		if taken && pool.VendorID != "" {
			fault := VendorIDTaken{Other: owner}
			top.Item("pools", i, "pool", pool.Name).Breaks(fault).Report("vendor_id",
				"vendor_id %s is that of %s too", Quote(pool.VendorID), subjectOf("pool", owner))
		}
		owners[pool.VendorID] = pool.Name
	}
}
