package reconcile

import (
	"slices"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// PoolID is a pool's ResourceId in poolmeter's own FOCUS files.
func PoolID(pool catalog.Key) string { return "pool/" + string(pool) }

// SubscriptionID is likewise that of a pool's subscription.
func SubscriptionID(pool catalog.Key) string { return "subscription/" + string(pool) }

// PackageID is likewise that of a package.
func PackageID(account, name catalog.Key) string {
	return "package/" + string(account) + "/" + string(name)
}

// owner is what a row of the bill belongs to: a pool, or else one of an account's packages.
type owner struct {
	pool                *catalog.Timeline
	account, packageKey catalog.Key
}

// owners finds the owner of a resource.
type owners struct {
	history *catalog.History
	// byID has its keys in lower case, since vendors spell one ID in several ways.
	byID           map[string]owner
	packagesByName map[catalog.Key][]owner
}

func newOwners(history *catalog.History) owners {
	o := owners{history: history, byID: map[string]owner{}, packagesByName: map[catalog.Key][]owner{}}
	add := func(id string, its owner) { o.byID[strings.ToLower(id)] = its }
	for _, key := range history.ShownAccounts() {
		for _, bought := range history.Account(key, civil.Never).Packages {
			its := owner{account: key, packageKey: bought.Name.Key}
			add(PackageID(key, bought.Name.Key), its)
			o.packagesByName[bought.Name.Key] = append(o.packagesByName[bought.Name.Key], its)
		}
	}
	for _, pool := range history.Pools() {
		for _, name := range pool.Names {
			add(PoolID(name.Key), owner{pool: pool})
			add(SubscriptionID(name.Key), owner{pool: pool})
		}
	}
	for _, pool := range history.Pools() {
		// An ID may have gone from a pool that has ended to one that has not.
		holder, taken := o.byID[strings.ToLower(pool.VendorID)]
		isLater := !taken || holder.pool == nil || endOf(pool) > endOf(holder.pool)
		if pool.VendorID != "" && isLater {
			add(pool.VendorID, owner{pool: pool})
		}
	}
	return o
}

func endOf(pool *catalog.Timeline) civil.Instant {
	if len(pool.Life) == 0 {
		return civil.Dawn
	}
	return pool.Life[len(pool.Life)-1].To
}

func (o owners) find(resource meter.Resource) (found owner, ok bool) {
	if found, ok := o.byID[strings.ToLower(resource.ID)]; ok {
		return found, true
	}
	name := catalog.NameOf(resource.Name).Key
	if pool := o.history.Pool(name); pool != nil {
		return owner{pool: pool}, true
	}
	// A name that two accounts give to a package does not say whose it is.
	if packages := o.packagesByName[name]; len(packages) == 1 {
		return packages[0], true
	}
	return owner{}, false
}

// accountAt returns the key of the account that the owner belongs to at some time.
func (o owner) accountAt(t civil.Instant) catalog.Key {
	if o.pool == nil {
		return o.account
	}
	return o.pool.Tenure(t).Account
}

// names returns that of the pool, or else that of the package.
func (o owner) names(history *catalog.History) (pool, bought catalog.Name) {
	if o.pool != nil {
		return o.pool.Name, catalog.Name{}
	}
	packages := history.Account(o.account, civil.Never).Packages
	at := slices.IndexFunc(packages, func(p catalog.Package) bool { return p.Name.Key == o.packageKey })
	return catalog.Name{}, packages[at].Name
}

// String is such as `pool "etl"`.
func (o owner) String() string {
	if o.pool == nil {
		return "package " + catalog.Quote(string(o.packageKey))
	}
	return "pool " + catalog.Quote(o.pool.Name.Text)
}
