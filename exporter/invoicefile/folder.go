package invoicefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"poolmeter/rating"
)

// stagedPrefix hides a folder until it is published.
const stagedPrefix = ".staged-"

// Folder gives each closed invoice a folder of its own, which appears whole.
type Folder struct {
	Path    string
	Formats []Format
	Options Options
}

// BaseName names an invoice's files, such as 000007-2026-03-analytics. Of the account's name only letters and digits stay.
func BaseName(inv *rating.Invoice) string {
	words := strings.FieldsFunc(inv.Account.Name.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	number := "draft"
	if inv.Closed() {
		number = fmt.Sprintf("%06d", inv.Number)
	}
	return strings.TrimSuffix(fmt.Sprintf("%s-%s-%.40s", number, inv.Month, strings.Join(words, "-")), "-")
}

// Stage writes an invoice's files durably, where nobody sees them yet.
func (f Folder) Stage(inv *rating.Invoice) error {
	if _, err := os.Lstat(filepath.Join(f.Path, BaseName(inv))); err == nil {
		return nil // It is from before the ledger was restored.
	}
	if err := os.MkdirAll(f.Path, 0o750); err != nil {
		return err
	}
	// A folder of its own, so that a paused former leader cannot write into what another has staged.
	work, err := os.MkdirTemp(f.Path, ".writing-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	for _, format := range f.Formats {
		if err := f.writeFile(filepath.Join(work, format.FileName), format, inv); err != nil {
			return fmt.Errorf("%s: %w", format.FileName, err)
		}
	}
	if err := errors.Join(os.Chmod(work, 0o750), sync(work)); err != nil {
		return err
	}
	// One that was staged before a crash is as good.
	if err := os.Rename(work, filepath.Join(f.Path, stagedPrefix+BaseName(inv))); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return sync(f.Path)
}

func (f Folder) writeFile(path string, format Format, inv *rating.Invoice) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(format.Write(file, []*rating.Invoice{inv}, f.Options), file.Chmod(0o640), file.Sync(), file.Close())
}

func sync(folder string) error {
	file, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Publish makes all staged invoices visible, except those with these numbers.
func (f Folder) Publish(except []int64) error {
	entries, err := os.ReadDir(f.Path)
	if errors.Is(err, fs.ErrNotExist) || len(except) > 0 && err != nil {
		return nil // Nothing is staged, and Stage has said why.
	}
	for _, entry := range entries {
		var number int64
		if _, other := fmt.Sscanf(entry.Name(), stagedPrefix+"%d", &number); other != nil || slices.Contains(except, number) {
			continue
		}
		staged := filepath.Join(f.Path, entry.Name())
		failure := os.Rename(staged, filepath.Join(f.Path, strings.TrimPrefix(entry.Name(), stagedPrefix)))
		if errors.Is(failure, fs.ErrExist) {
			failure = os.RemoveAll(staged)
		}
		err = errors.Join(err, failure, sync(f.Path))
	}
	return err
}
