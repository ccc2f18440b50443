package store

import "poolmeter/catalog/civil"

// Upload is a file that was sent to the console, without its content.
type Upload struct {
	ID, Owner, Kind, File string
	// Choices say how to read the file. Only the console knows their format.
	Choices string
	// Import is the number that the file was imported as, or 0.
	Import    int64
	ExpiresAt civil.Instant
}

// PutUpload adds an upload, or updates it.
func (t *Tx) PutUpload(u Upload) error {
	return t.exec("PutUpload", u.ID, u.Owner, u.Kind, u.File, u.Choices, u.Import, u.ExpiresAt)
}

// UploadsOf returns an owner's uploads that have not expired, newest first.
func (t *Tx) UploadsOf(owner string, now civil.Instant) ([]Upload, error) {
	return query(t, "UploadsOf", func(scan scanner, u *Upload) error {
		return scan(&u.ID, &u.Owner, &u.Kind, &u.File, &u.Choices, &u.Import, &u.ExpiresAt)
	}, owner, now)
}

// ExpiredUploads returns their IDs.
func (t *Tx) ExpiredUploads(now civil.Instant) ([]string, error) {
	return query(t, "ExpiredUploads", func(scan scanner, id *string) error { return scan(id) }, now)
}

// DeleteUpload deletes an upload with its content.
func (t *Tx) DeleteUpload(id string) error {
	if err := t.DeleteUploadContent(id); err != nil {
		return err
	}
	return t.exec("DeleteUpload", id)
}

// AddUploadContent stores an upload's bytes.
func (t *Tx) AddUploadContent(id string, content []byte) error {
	return t.exec("AddUploadContent", id, content)
}

// UploadContent returns an upload's bytes.
func (t *Tx) UploadContent(id string) (content []byte, found bool, err error) {
	return value[[]byte](t, "UploadContent", id)
}

// DeleteUploadContent deletes an upload's bytes, and keeps the rest.
func (t *Tx) DeleteUploadContent(id string) error { return t.exec("DeleteUploadContent", id) }

// UploadedBytes adds up the content of all uploads.
func (t *Tx) UploadedBytes() (int64, error) {
	total, _, err := value[int64](t, "UploadedBytes")
	return total, err
}
