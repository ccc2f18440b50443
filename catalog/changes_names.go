package catalog

// NameChanges describes what the revision that turned before into after does to the names of accounts, pools and
// queues. Changes leaves that out.
func NameChanges(before, after *History, revision Revision) []Change {
	if before.renames.none() && after.renames.none() {
		return nil
	}
	var changes changeList
	changes.addAccountNames(before, after, revision)
	for _, pool := range revision.Catalog.Pools {
		now := after.Pool(pool.Name.Key)
		was := before.Counterpart(now)
		if was == nil {
			continue
		}
		change := Change{Subject: subjectOf("pool", now.Name), At: revision.At, Zone: pool.Zone, Note: forThePastToo}
		changes.add(change, nameDifferences(was.Names, now.Names)...)
		for _, queue := range pool.Queues {
			names := now.QueueAliases.Names(queue.Name)
			formerNames := was.QueueAliases.namesOfAny(names)
			if formerNames == nil {
				formerNames = []Name{listedName(was.Near(revision.At), names)}
			}
			changes.add(change.about("queue", names[0]), nameDifferences(formerNames, names)...)
		}
	}
	return changes
}

const forThePastToo = "for the past too"

// addAccountNames leaves a mere change of letter case to Changes, unless the account has been renamed before.
func (l *changeList) addAccountNames(before, after *History, revision Revision) {
	for _, account := range revision.Catalog.Accounts {
		now, isRenamed := after.renames.accounts.renamed[account.Name.Key]
		if !isRenamed || !before.HasAccount(now.Key) {
			continue
		}
		was := before.Account(now.Key, revision.At).Name
		if was != now {
			change := Change{Subject: subjectOf("account", now), At: revision.At, Zone: account.Zone, Note: forThePastToo}
			l.add(change, replacement("name", was.Text, now.Text))
		}
	}
}

// listedName returns the one of a queue's names that a pool has, or else the first.
func listedName(pool *Pool, names []Name) Name {
	for _, former := range names[1:] {
		if findByKey(pool.Queues, former.Key) != nil {
			return former
		}
	}
	return names[0]
}

// nameDifferences takes lists that begin with the current name.
func nameDifferences(before, after []Name) []difference {
	var found []difference
	if before[0].Key != after[0].Key {
		found = append(found, replacement("name", before[0].Text, after[0].Text))
	}
	for _, gained := range namesMissingFrom(before, after[1:]) {
		found = append(found, difference{key: "name", text: "also known as " + gained.Text})
	}
	for _, lost := range namesMissingFrom(after, before) {
		found = append(found, difference{key: "name", text: "no longer known as " + lost.Text})
	}
	return found
}
