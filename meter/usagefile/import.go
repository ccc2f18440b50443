// Package usagefile reads usage files as people and programs save them, in any order and in bounded memory.
//
// A file's text or sheet becomes a table, whose layout says what each column holds. Its values become records,
// which a spool groups by pool and hour. A survey of the groups finds each series' step, and Blocks packs them.
package usagefile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter"
)

// Import gathers the facts of one or more files. Close it when done.
type Import struct {
	history *catalog.History
	now     civil.Instant
	options Options

	files []*file
	names names
	spool spool
	scans []meter.ScanFile
	jobs  []meter.JobFile
	// These two count against the limits on jobs.
	jobCount, jobTextBytes int
	// bill is set only within ReadBill.
	bill meter.BillCollector
	// exampleBytes is the memory that the files' labelers have spent on examples.
	exampleBytes int
	surveyed     bool
}

// file is what is kept of a file or a sheet once its rows are read.
type file struct {
	meter.FileDescription
	// givenName leaves out the sheet, since a workbook is one import.
	givenName string
	index     uint32
	// workbook is the index of the first sheet, which for a file of text is its own.
	workbook uint32
	mark     mark
	labeler  *labeler
	// steps has the series with a step of their own.
	steps map[seriesIndex]int32
	// These two are for its Head.
	headers, firstRow []string
}

// New starts an import. Facts must be about the history's pools, and not later than now.
func New(history *catalog.History, now civil.Instant, options Options) *Import {
	return &Import{
		history: history,
		now:     now,
		options: options,
		names:   newNames(history),
		spool:   spool{limitBytes: spoolBytes},
	}
}

// Close frees the temporary files.
func (im *Import) Close() { im.spool.close() }

// Read adds a file of text or a workbook, which may be gzipped. After an error the import must not be used further.
func (im *Import) Read(name string, r io.Reader) error {
	settings, err := im.options.parse()
	if err != nil {
		return err
	}
	content, err := decompress(r)
	if err != nil {
		return refuse(fmt.Errorf("%s: %w", name, explainRead(err)))
	}
	if startsWith(content, zipMagic) {
		return im.readWorkbook(name, content, settings)
	}
	t, err := openText(content, settings)
	if err != nil {
		return refuse(fmt.Errorf("%s: %w", name, err))
	}
	return im.readTable(im.addFile(name), t)
}

// ReadRows adds rows that are already in cells, such as those of a JSON push. Messages count them from 1.
func (im *Import) ReadRows(name string, header []string, rows [][]string) error {
	settings, err := im.options.parse()
	if err != nil {
		return err
	}
	t := &table{layout: newLayout(row{cells: header}, nil, settings), rows: &givenRows{rows: rows}}
	// Jobs say something even if there are none: that their time was idle.
	if len(rows) == 0 && t.shape != meter.JobRows {
		return nil
	}
	return im.readTable(im.addFile(name), t)
}

func (im *Import) addFile(name string) *file {
	index := uint32(len(im.files))
	f := &file{FileDescription: meter.FileDescription{Name: name}, givenName: name, index: index, workbook: index}
	im.files = append(im.files, f)
	im.surveyed = false
	return f
}

// Describe says how each file was read. Call it once all are, and before a transaction, since it takes a pass.
func (im *Import) Describe() ([]meter.FileDescription, error) {
	if err := cmp.Or(im.checkJobOptions(), im.survey()); err != nil {
		return nil, err
	}
	descriptions := make([]meter.FileDescription, len(im.files))
	for i, f := range im.files {
		descriptions[i] = f.FileDescription
	}
	return descriptions, nil
}

// Files implements meter.Deliveries.
func (im *Import) Files() []string {
	var fileNames []string
	for _, f := range im.files {
		fileNames = append(fileNames, f.givenName)
	}
	return fileNames
}

// Size implements meter.Deliveries.
func (im *Import) Size() meter.DeliveriesSize {
	size := meter.DeliveriesSize{Blocks: im.spool.bucketsMade, Values: im.spool.recordsAdded}
	for _, pool := range im.names.pools {
		size.Pools = append(size.Pools, pool.timeline.Name.Key)
	}
	return size
}

// Scans implements meter.Deliveries.
func (im *Import) Scans() []meter.ScanFile { return im.scans }

// Jobs implements meter.Deliveries.
func (im *Import) Jobs() []meter.JobFile { return im.jobs }

const (
	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"
)

func decompress(r io.Reader) (*bufio.Reader, error) {
	content := bufio.NewReaderSize(r, 64<<10)
	// Peek hands over a failure only once, so it cannot be left for a later read to find.
	if _, err := content.Peek(len(zipMagic)); isFailure(err) {
		return nil, err
	}
	if !startsWith(content, gzipMagic) {
		return content, nil
	}
	unzipped, err := gzip.NewReader(content)
	return bufio.NewReader(unzipped), err
}

func startsWith(content *bufio.Reader, magic string) bool {
	start, _ := content.Peek(len(magic)) // A shorter file does not start with it.
	return string(start) == magic
}
