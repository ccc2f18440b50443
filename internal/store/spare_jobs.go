package store

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/internal/store/stored"
	"poolmeter/meter"
)

// ArrivingImport stands for the number of an import that has none yet. It is later than any other.
const ArrivingImport = math.MaxInt32

// PackedJobs are spare versions of the jobs that start in one hour, all from one import.
type PackedJobs struct {
	hour   civil.Instant
	number int32
	packed []byte
	digest [sha256.Size]byte
}

// PackSpareJobs prepares jobs, which must be in order, for AddSpareJobs.
func PackSpareJobs(jobs []meter.Job) ([]PackedJobs, error) {
	var rows []PackedJobs
	for _, ofHour := range meter.JobsByStart(jobs, civil.Hour) {
		hour := ofHour[0].From.Floor(civil.Hour)
		byImport := map[int32][]meter.Job{}
		for _, job := range ofHour {
			byImport[job.Import] = append(byImport[job.Import], job)
		}
		for _, number := range slices.Sorted(maps.Keys(byImport)) {
			packed, err := stored.EncodeJobs(byImport[number])
			if err != nil {
				return nil, err
			}
			rows = append(rows, PackedJobs{hour: hour, number: number, packed: packed, digest: sha256.Sum256(packed)})
		}
	}
	return rows, nil
}

// AddSpareJobs keeps versions of jobs that do not count. Those of ArrivingImport get the number given.
// A timer sends the same hours again and again, so an hour's jobs are stored once, with the imports that had them.
func (t *Tx) AddSpareJobs(pool catalog.Key, rows []PackedJobs, arriving int32) error {
	for _, row := range rows {
		if row.number == ArrivingImport {
			row.number = arriving
		}
		err := t.exec("PutSpareJobs", pool, int64(row.hour), row.digest[:16], row.packed, fmt.Sprintf(" %d", row.number))
		if err != nil {
			return err
		}
	}
	return nil
}

// SpareJobs are versions of jobs that do not count, and the imports that each brought all of them.
type SpareJobs struct {
	Jobs    []meter.Job // with no Import
	Imports []int32
}

// SpareJobs returns those under a pool's name for the hours that overlap span.
func (t *Tx) SpareJobs(pool catalog.Key, span civil.Span) ([]SpareJobs, error) {
	bounds, err := t.JobBounds(pool)
	if err != nil || !bounds.Overlaps(span) {
		return nil, err
	}
	return query(t, "SpareJobs", func(scan scanner, spare *SpareJobs) error {
		var row spareJobRow
		if err := scanSpareJobRow(scan, &row); err != nil {
			return err
		}
		if err := spare.unpack(row.packed, row.imports); err != nil {
			return Damage{Pool: pool, Hour: civil.Instant(row.hour), Part: DamagedKept}
		}
		return nil
	}, pool, int64(span.From.Floor(civil.Hour)), int64(span.To))
}

func (s *SpareJobs) unpack(packed []byte, imports string) (err error) {
	for text := range strings.FieldsSeq(imports) {
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return err
		}
		s.Imports = append(s.Imports, int32(number))
	}
	s.Jobs, err = stored.DecodeJobs(packed)
	return err
}

type spareJobRow struct {
	hour    int64
	packed  []byte
	imports string
}

func scanSpareJobRow(scan scanner, row *spareJobRow) error {
	return scan(&row.hour, &row.packed, &row.imports)
}

func checkSpareJobRow(scan scanner) (civil.Instant, error) {
	var row spareJobRow
	err := scanSpareJobRow(scan, &row)
	return civil.Instant(row.hour), cmp.Or(err, checkSpareJobs(row.packed))
}

func checkSpareJobs(packed []byte) error {
	if err := stored.Check(packed); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}

func (t *Tx) discardDamagedSpareJobs(pool catalog.Key, span civil.Span) error {
	rows, err := query(t, "SpareJobs", scanSpareJobRow, pool, int64(span.From), int64(span.To))
	if err != nil {
		return err
	}
	for _, row := range rows {
		if checkSpareJobs(row.packed) == nil {
			continue
		}
		if err := t.exec("DeleteSpareJobs", pool, row.hour, row.packed); err != nil {
			return err
		}
		if err := t.ForgetDamage(Damage{Pool: pool, Hour: civil.Instant(row.hour), Part: DamagedKept}); err != nil {
			return err
		}
	}
	return nil
}
