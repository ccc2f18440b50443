package console

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"os"

	"poolmeter/internal/access"
	"poolmeter/internal/ledger/auth"
	"poolmeter/internal/ledger/uploads"
)

// maxUploadRequestBytes leaves room for what a browser wraps around the file.
const maxUploadRequestBytes = uploads.MaxBytes + 64<<10

// addUpload adds the one route that takes a large body.
// ParseForm leaves the file unread, so a stranger's is never taken.
func (s *Server) addUpload(mux *access.Mux) {
	guarded := s.serveUpTo(maxUploadRequestBytes, (*http.Request).ParseForm, needs(auth.UploadFiles, (*visit).upload))
	mux.Handle("GET /upload", guarded)
	mux.Handle("POST /upload", guarded)
}

// uploadPage asks for a file.
type uploadPage struct {
	frame
	Kind              string
	MaxMiB, KeptHours int
	Refusal           string
}

func (v *visit) upload() error {
	p := uploadPage{
		frame:     v.frame("imports", "Upload a file"),
		Kind:      v.query.Get("kind"),
		MaxMiB:    uploads.MaxBytes >> 20,
		KeptHours: uploads.KeptHours,
	}
	if !v.isPost() {
		v.takeKeptForm() // This clears the cookie of a form that came back, since a file cannot be filled in.
		return v.show(http.StatusOK, "upload", p)
	}
	file, err := v.receiveFile()
	var id string
	if err == nil {
		id, err = uploads.Keep(v.ctx, v.Ledger, file)
	}
	if err == nil {
		return v.redirect(href("/upload/review", "id", id))
	}
	status, message := v.explain(err)
	p.Kind = cmp.Or(file.Kind, p.Kind)
	p.Refusal = message
	return v.show(status, "upload", p)
}

// receiveFile reads the posted form. With an error, it still returns what it has read.
func (v *visit) receiveFile() (uploads.File, error) {
	file := uploads.File{Owner: v.caller.Author()}
	if v.request.ContentLength > maxUploadRequestBytes {
		return file, uploads.ErrTooLarge
	}
	// All of it fits in this much memory, so nothing is left in a temporary file.
	if err := v.request.ParseMultipartForm(maxUploadRequestBytes); err != nil {
		return file, unreadUpload(err)
	}
	file.Kind = v.posted("kind")
	content, header, err := v.request.FormFile("file")
	if err != nil {
		return file, failf(http.StatusUnprocessableEntity, "choose a file")
	}
	defer content.Close()
	file.Name = header.Filename
	file.Content, err = io.ReadAll(content)
	return file, err
}

func unreadUpload(cause error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](cause); ok {
		return uploads.ErrTooLarge
	}
	if errors.Is(cause, os.ErrDeadlineExceeded) {
		return failf(http.StatusRequestTimeout, "the file took too long to arrive; compress it with gzip, or split it")
	}
	return failf(http.StatusBadRequest, "the file did not arrive whole; send it again")
}
