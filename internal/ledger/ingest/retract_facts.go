package ingest

import (
	"slices"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store"
	"poolmeter/meter"
)

// retractHours goes through the hours of a span in which facts are stored under one of a pool's names.
func (r *retractor) retractHours(pool catalog.Key, span civil.Span) error {
	r.hoursRead[pool] = append(r.hoursRead[pool], span.Widen(civil.Hour))
	hours, err := r.Store.FactHours(pool, span)
	if err != nil {
		return err
	}
	retracting := r.retractingIn(pool)
	const hoursAtOnce = 24
	for some := range slices.Chunk(hours, hoursAtOnce) {
		others, err := r.factsThatDoNotStand(pool, civil.Span{From: some[0], To: some[len(some)-1] + 1})
		if err != nil {
			return err
		}
		for _, hour := range some {
			if err := r.retractHour(retracting, pool, hour, others[hour]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *retractor) retractingIn(pool catalog.Key) meter.Retracting {
	retracting := meter.Retracting{Retraction: r.result.Retraction, Origins: r.origins}
	timeline := r.History.Pool(pool)
	if timeline != nil {
		retracting.QueueAliases = timeline.QueueAliases
	}
	for _, earlier := range r.earlier {
		if earlier.Import != 0 || r.History.Pool(earlier.Pool) == timeline {
			retracting.Earlier = append(retracting.Earlier, earlier)
		}
	}
	return retracting
}

// factsThatDoNotStand returns, by the hour, the corrected values in that order, and then the spare facts.
func (r *retractor) factsThatDoNotStand(pool catalog.Key, span civil.Span) (map[civil.Instant][]meter.Block, error) {
	byHour := map[civil.Instant][]meter.Block{}
	replaced, err := r.Store.ReplacedBlocks(pool, span)
	if err != nil {
		return nil, err
	}
	for _, block := range replaced {
		byHour[block.Hour] = append(byHour[block.Hour], block.Block)
	}
	spare, err := r.Store.SpareBlocks(pool, span)
	for _, block := range spare {
		byHour[block.Hour] = append(byHour[block.Hour], block)
	}
	return byHour, err
}

func (r *retractor) retractHour(
	retracting meter.Retracting, pool catalog.Key, hour civil.Instant, others []meter.Block,
) error {
	stored, err := r.Store.Facts(pool, meter.Block{Hour: hour}.Bounds())
	if err != nil {
		return err
	}
	for _, block := range append(others, stored.Hour(hour)) {
		for from := range block.ImportedParts() {
			if err := r.lookUp(from); err != nil {
				return err
			}
		}
	}
	result := retracting.Retract(stored.Hour(hour), others)
	r.result.Values += result.Replaced.PointCount()
	r.result.Restored += result.Counts.Corrected
	if len(result.Block.Series) < len(stored.Hour(hour).Series) {
		if err := r.queues.restart(pool, hour); err != nil {
			return err
		}
	}
	return r.store(stored, result, arrival{pool: r.History.Pool(pool), from: r.result.By, wholeHour: true})
}

// lookUp makes sure that the origins have an import's number.
func (r *retractor) lookUp(from meter.Provenance) (err error) {
	if _, known := r.origins.Imports[from]; !known {
		r.origins.Imports[from], err = r.Store.ImportNumber(from)
	}
	return err
}

func (r *retractor) retractScans(account catalog.Key, times civil.Span, from meter.Provenance) error {
	scans, err := r.Store.ScansFrom(account, times, from)
	if err != nil {
		return err
	}
	for _, scan := range scans {
		if err := r.retractScan(scan); err != nil {
			return err
		}
	}
	return nil
}

func (r *retractor) retractScan(scan store.StoredScan) error {
	candidates, err := r.candidatesFor(scan)
	if err != nil {
		return err
	}
	r.result.Values++
	by := r.result.By.Origin
	if err := r.Store.KeepReplacedScan(scan.Account, scan.JobID); err != nil {
		return err
	}
	if err := r.markScan(scan.Scan, by); err != nil {
		return err
	}
	if len(candidates) == 0 {
		return r.Store.DeleteScan(scan.Scan)
	}
	r.result.Restored++
	restored := candidates[len(candidates)-1]
	if err := r.markOtherVersion(restored.Scan, scan.Scan, by); err != nil {
		return err
	}
	return r.storeScan(restored)
}

// candidatesFor returns the other scans of a job that are not retracted. The last has the best claim.
func (r *retractor) candidatesFor(scan store.StoredScan) ([]store.StoredScan, error) {
	others, err := r.Store.OtherScansOfJob(scan.Account, scan.JobID)
	if err != nil {
		return nil, err
	}
	var candidates []store.StoredScan
	for _, other := range others {
		other.From.Rank = int32(r.ranks[other.From.Origin])
		if err := r.lookUp(other.From); err != nil {
			return nil, err
		}
		if !r.isRetracted(r.origins.Imports[other.From]) {
			candidates = append(candidates, other)
		}
	}
	slices.SortStableFunc(candidates, func(a, b store.StoredScan) int {
		return r.origins.ComparePrecedence(a.From, b.From)
	})
	return candidates, nil
}

func (r *retractor) isRetracted(importNumber int64) bool {
	names := func(retraction meter.Retraction) bool { return retraction.Import == importNumber }
	return importNumber != 0 && (names(r.result.Retraction) || slices.ContainsFunc(r.earlier, names))
}
