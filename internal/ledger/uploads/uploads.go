// Package uploads keeps a file between the steps in which a person checks and confirms it.
//
// It is kept in the database, so that each step may reach another daemon. Only who sent it can see it.
package uploads

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"poolmeter/catalog/civil"
	"poolmeter/internal/ledger"
	"poolmeter/internal/refusal"
	"poolmeter/internal/store"
)

// The limits of a file that comes over HTTP.
const (
	MaxBytes             = 32 << 20
	MaxDecompressedBytes = 512 << 20
)

const (
	// KeptHours is how long an upload waits.
	KeptHours = 24
	// maxKeptBytes bounds all uploads together.
	maxKeptBytes = 8 * MaxBytes
)

// The kinds of upload.
const (
	Facts = "facts" // usage, jobs or scans
	Bill  = "bill"  // a vendor's bill
)

// Upload is a kept file, without its content.
type Upload = store.Upload

// ErrTooLarge is also for a front end that knows the size before it has the file.
var (
	ErrTooLarge = refusal.TooLarge.Errorf(
		"the file is over the limit of %d MiB; compress it with gzip, or split it", MaxBytes>>20)
	errGone = refusal.NotFound.Errorf(
		"you have no such upload; one is kept for %d hours, so send the file again", KeptHours)
)

// File is what a person sends.
type File struct {
	Owner, Kind, Name string
	Content           []byte
}

// id is the same for a file that is sent twice, as by a double-click.
func (f File) id() string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %x", f.Owner, f.Kind, f.Name, sha256.Sum256(f.Content)))
	return hex.EncodeToString(hash[:16])
}

// Keep stores a file, and returns its ID. One that was sent before starts afresh.
func Keep(ctx context.Context, l *ledger.Ledger, file File) (string, error) {
	switch {
	case file.Kind != Facts && file.Kind != Bill:
		return "", refusal.Invalid.Errorf("say what the file holds")
	case len(file.Content) == 0:
		return "", refusal.Invalid.Errorf("the file is empty")
	case len(file.Content) > MaxBytes:
		return "", ErrTooLarge
	}
	id := file.id()
	return id, l.Update(ctx, func(tx *ledger.Tx) error {
		if err := tx.Store.DeleteUpload(id); err != nil {
			return err
		}
		if err := makeRoom(tx, len(file.Content)); err != nil {
			return err
		}
		if err := tx.Store.AddUploadContent(id, file.Content); err != nil {
			return err
		}
		return tx.Store.PutUpload(Upload{
			ID: id, Owner: file.Owner, Kind: file.Kind, File: file.Name, ExpiresAt: tx.Now + KeptHours*civil.Hour,
		})
	})
}

func makeRoom(tx *ledger.Tx, neededBytes int) error {
	if err := dropExpired(tx); err != nil {
		return err
	}
	keptBytes, err := tx.Store.UploadedBytes()
	if err != nil {
		return err
	}
	if keptBytes+int64(neededBytes) > maxKeptBytes {
		return refusal.TooLarge.Errorf(
			"the uploads that wait would be over the limit of %d MiB together; import or discard some first", maxKeptBytes>>20)
	}
	return nil
}

// DropExpired deletes the uploads whose time is up. It writes only if there are any.
func DropExpired(ctx context.Context, l *ledger.Ledger) error {
	expired, err := ledger.ReadStore(ctx, l, func(tx *store.Tx) ([]string, error) { return tx.ExpiredUploads(l.Now()) })
	if err != nil || len(expired) == 0 {
		return err
	}
	return l.Update(ctx, dropExpired)
}

func dropExpired(tx *ledger.Tx) error {
	expired, err := tx.Store.ExpiredUploads(tx.Now)
	if err != nil {
		return err
	}
	for _, id := range expired {
		if err := tx.Store.DeleteUpload(id); err != nil {
			return err
		}
	}
	return nil
}

// Waiting lists an owner's uploads that have not been imported, newest first.
func Waiting(ctx context.Context, l *ledger.Ledger, owner string) ([]Upload, error) {
	all, err := ledger.Read(ctx, l, func(tx *ledger.Tx) ([]Upload, error) { return tx.Store.UploadsOf(owner, tx.Now) })
	return slices.DeleteFunc(all, func(u Upload) bool { return u.Import != 0 }), err
}

// Find returns one of an owner's uploads.
func Find(ctx context.Context, l *ledger.Ledger, owner, id string) (Upload, error) {
	return ledger.Read(ctx, l, func(tx *ledger.Tx) (Upload, error) { return find(tx, owner, id) })
}

func find(tx *ledger.Tx, owner, id string) (Upload, error) {
	all, err := tx.Store.UploadsOf(owner, tx.Now)
	if err != nil {
		return Upload{}, err
	}
	i := slices.IndexFunc(all, func(u Upload) bool { return u.ID == id })
	if i < 0 {
		return Upload{}, errGone
	}
	return all[i], nil
}

// Choose notes how an upload is to be read.
func Choose(ctx context.Context, l *ledger.Ledger, upload Upload, choices string) error {
	return l.Update(ctx, func(tx *ledger.Tx) error {
		stored, err := find(tx, upload.Owner, upload.ID)
		if err != nil {
			return err
		}
		stored.Choices = choices
		return tx.Store.PutUpload(stored)
	})
}

// Discard deletes one of an owner's uploads, if it is still there.
func Discard(ctx context.Context, l *ledger.Ledger, owner, id string) error {
	return l.Update(ctx, func(tx *ledger.Tx) error {
		upload, err := find(tx, owner, id)
		if errors.Is(err, errGone) {
			return nil
		}
		if err != nil {
			return err
		}
		if upload.Import != 0 {
			return refusal.Conflict.Errorf("the import of this file has been confirmed; to undo that, retract it")
		}
		return tx.Store.DeleteUpload(id)
	})
}

func contentOf(ctx context.Context, l *ledger.Ledger, upload Upload) ([]byte, error) {
	return ledger.ReadStore(ctx, l, func(tx *store.Tx) ([]byte, error) {
		content, found, err := tx.UploadContent(upload.ID)
		if err == nil && !found {
			return nil, errGone
		}
		return content, err
	})
}
