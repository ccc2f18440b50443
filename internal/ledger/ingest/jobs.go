package ingest

import (
	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// checkJobFile counts a file's jobs, and refuses them if they have too many names.
func (im *importer) checkJobFile(file meter.JobFile) error {
	pool, err := im.History.FindPool(string(file.Pool))
	if err != nil {
		return err
	}
	if err := checkOwnTime(im.Tx, pool, file.Times()); err != nil {
		return err
	}
	im.byFile[file.From].AddJobs(pool.StoredAs, file)
	im.result.NoteJobs(pool, file)
	for _, ofDay := range meter.JobsByStart(file.Jobs, civil.Day) {
		if err := im.queues.admitJobs(pool, ofDay); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) putJobFile(file meter.JobFile) error {
	pool, err := im.History.FindPool(string(file.Pool))
	if err != nil {
		return err
	}
	record := im.byFile[file.From]
	if err := im.discardKnownKept(pool, file.Times()); err != nil {
		return err
	}
	staged, err := im.Store.PublishStagedJobs(pool.StoredAs, record.From.Origin)
	if err != nil {
		return err
	}
	for _, batch := range batchesOf(file.Jobs) {
		if staged[meter.StartsOf(batch)] {
			err = im.noteNewJobs(pool, batch, record)
		} else {
			err = im.putJobs(pool, batch, record)
		}
		if err != nil {
			return err
		}
	}
	if err := im.putCoverage(pool, file.Covered, record); err != nil {
		return err
	}
	return im.Store.WidenJobBounds(pool.StoredAs, file.Times())
}

// noteNewJobs is putJobs for jobs that were staged.
func (w *writer) noteNewJobs(pool *catalog.Timeline, jobs []meter.Job, by *meter.Import) error {
	change := changedFacts{kind: meter.Jobs, origin: by.From.Origin}
	for i := range jobs {
		change.add(jobs[i].Span)
	}
	w.counts.New += int64(len(jobs))
	w.noteJobsWritten(pool.StoredAs, meter.StartsOf(jobs))
	return w.noteJobChange(pool.StoredAs, change)
}

// noteJobChange takes the name that the jobs are stored under. No revision need have that pool any more.
func (w *writer) noteJobChange(storedAs catalog.Key, change changedFacts) error {
	pool := w.History.Pool(storedAs)
	if pool == nil || change.span.Empty() {
		return nil
	}
	// A job may take the place of a longer version under another of the pool's names, or give way to one.
	for _, name := range pool.Names {
		if name.Key == storedAs {
			continue
		}
		running, err := w.Store.JobsRunning(name.Key, change.span, store.JobUse)
		if err != nil {
			return err
		}
		for i := range running {
			change.span = change.span.Hull(running[i].Span)
		}
	}
	change.span = change.span.Widen(civil.Minute)
	w.changed[pool] = append(w.changed[pool], change)
	return nil
}

func (w *writer) putCoverage(pool *catalog.Timeline, covered civil.Span, by *meter.Import) error {
	if err := w.noteCoverageChange(pool, covered, by.From.Origin); err != nil {
		return err
	}
	return w.Store.AddJobCoverage(pool.StoredAs, store.JobCoverage{Span: covered, Import: by.Number})
}

// noteCoverageChange notes the part of a span that no stored import covers. Outside the pool's life it changes nothing.
func (w *writer) noteCoverageChange(pool *catalog.Timeline, span civil.Span, by meter.OriginID) error {
	if pool == nil || span.Empty() {
		return nil
	}
	covered, err := w.JobCoverage(pool, span)
	if err != nil {
		return err
	}
	for _, gap := range covered.Gaps(span).Intersect(pool.Life) {
		w.changed[pool] = append(w.changed[pool], changedFacts{kind: meter.Jobs, span: gap.Widen(civil.Minute), origin: by})
	}
	return nil
}
