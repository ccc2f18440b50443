package invoicefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/rating/invoice"
	"poolmeter/rating/statement"
)

// Folder gives each closed invoice a folder of its own, which appears whole and only once.
//
// That takes three steps. Stage writes a hidden folder, and returns a ticket for it. The caller records the ticket in
// the ledger, where only one can stand for an invoice. Publish then renames the folder whose ticket was recorded.
// Only a format that fails makes a folder appear in parts: see folder_partial.go.
type Folder struct {
	Path    string
	Formats []Format
	Options Options
}

const (
	// stagedPrefix hides a folder until it is published. Its ticket, a hyphen and its real name follow.
	stagedPrefix = ".staged-"
	// markerName is a file that says which closing of an invoice a folder is from.
	markerName = ".closed"
)

// BaseName names an invoice's files, such as 000007-2026-03-analytics.
func BaseName(inv *invoice.Invoice) string {
	number := "draft"
	if inv.Closed() {
		number = fmt.Sprintf("%06d", inv.Number)
	}
	return baseName(number, inv.Month, inv.Account.Name)
}

// baseName keeps only the letters and digits of an account's or a team's name.
func baseName(prefix string, month civil.Month, owner catalog.Name) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	words := strings.Join(strings.FieldsFunc(owner.Text, isSeparator), "-")
	name := fmt.Sprintf("%s-%s-%.40s", prefix, month, words)
	return strings.TrimSuffix(name, "-")
}

// Stage writes an invoice's files durably, where nobody sees them yet. It returns a ticket that no other call has,
// or an empty one if this very invoice is published already, as it can be after a restore.
//
// If a format fails, Stage returns its error and publishes the other files at once. Later calls add what is missing.
func (f Folder) Stage(inv *invoice.Invoice) (ticket string, err error) {
	marker := fmt.Sprintf("%s %s %s\n", inv.ClosedAt, inv.Account.Currency, inv.Total)
	published := filepath.Join(f.Path, BaseName(inv))
	publishedMarker, _ := os.ReadFile(filepath.Join(published, markerName)) // One that cannot be read does not match.
	isPublished := string(publishedMarker) == marker
	if _, err := os.Lstat(published); err == nil && !isPublished {
		return "", fmt.Errorf("%s holds something else, perhaps from before a restore; move it away", published)
	}
	partial := f.partialExportOf(inv, marker)
	if isPublished && !partial.begun {
		return "", nil
	}

	ticket = rand.Text()
	staged := filepath.Join(f.Path, stagedPrefix+ticket+"-"+BaseName(inv))
	if err := createWithMarker(staged, marker); err != nil {
		return "", errors.Join(err, os.RemoveAll(staged))
	}
	written, err := f.writeFiles(staged, inv, partial.delivered)
	if err == nil && !partial.begun {
		return ticket, errors.Join(syncFolder(staged), syncFolder(f.Path))
	}
	if len(written) > 0 {
		err = errors.Join(err, partial.deliver(staged, published, written))
	}
	return "", errors.Join(err, os.RemoveAll(staged))
}

func createWithMarker(folder, marker string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	return writeDurably(filepath.Join(folder, markerName), func(w io.Writer) error {
		_, err := io.WriteString(w, marker)
		return err
	})
}

// writeFiles writes each file that is not delivered yet, and names those that are fit to publish.
// A format that fails costs only its own file. If the disk fails, none is fit.
func (f Folder) writeFiles(folder string, inv *invoice.Invoice, delivered []string) (written []string, failures error) {
	for _, format := range f.Formats {
		if slices.Contains(delivered, format.FileName) {
			continue
		}
		path := filepath.Join(folder, format.FileName)
		err := writeDurably(path, func(w io.Writer) error { return format.WriteUnattended(w, inv, f.Options) })
		if err == nil {
			written = append(written, format.FileName)
			continue
		}
		failures = errors.Join(failures, fmt.Errorf("%s: %w", format.FileName, err))
		var diskError *fs.PathError
		if errors.As(err, &diskError) && diskError.Path == path {
			return nil, failures
		}
		if err := os.Remove(path); err != nil {
			return nil, errors.Join(failures, err)
		}
	}
	return written, failures
}

// WriteUnattended writes one invoice for the daemon, which must go on whatever happens. So it counts a panic as the
// format's failure: a damaged font file can cause one.
func (f Format) WriteUnattended(w io.Writer, inv *invoice.Invoice, options Options) error {
	return withoutPanic(func() error { return f.Write(w, []*invoice.Invoice{inv}, options) })
}

// WriteStatementUnattended is WriteUnattended for a statement.
func (f Format) WriteStatementUnattended(w io.Writer, s *statement.Statement, options Options) error {
	return withoutPanic(func() error { return f.WriteStatement(w, s, options) })
}

func withoutPanic(write func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return write()
}

func writeDurably(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Chmod(0o640), file.Sync(), file.Close())
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// Publish makes visible each staged folder whose ticket is on record for its invoice.
// It removes whatever else is staged for an invoice that has a ticket on record, and leaves the rest for later.
func (f Folder) Publish(onRecord func(number int64) (ticket string, found bool, err error)) error {
	entries, _ := os.ReadDir(f.Path) // Where that fails nothing is staged, and Stage says why.
	var failures error
	for _, entry := range entries {
		staged, ok := parseStagedName(entry.Name())
		if !ok {
			continue
		}
		path := filepath.Join(f.Path, entry.Name())
		recordedTicket, found, err := onRecord(staged.invoiceNumber)
		if err != nil || !found {
			failures = errors.Join(failures, err)
			continue
		}
		if recordedTicket == staged.ticket {
			err = errors.Join(os.Rename(path, filepath.Join(f.Path, staged.baseName)), syncFolder(f.Path))
		} else {
			err = os.RemoveAll(path)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// stagedName is what the name of a staged folder says.
type stagedName struct {
	ticket, baseName string
	invoiceNumber    int64
}

func parseStagedName(name string) (stagedName, bool) {
	rest, isStaged := strings.CutPrefix(name, stagedPrefix)
	if !isStaged {
		return stagedName{}, false
	}
	var staged stagedName
	staged.ticket, staged.baseName, _ = strings.Cut(rest, "-")
	_, err := fmt.Sscanf(staged.baseName, "%d", &staged.invoiceNumber)
	return staged, err == nil
}
