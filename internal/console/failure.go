package console

import (
	"errors"
	"fmt"
	"net/http"

	"poolmeter/internal/httperror"
)

// failure is a refusal by the console itself, with its status.
type failure struct {
	status int
	cause  error
	// parameter is the one of the query that names nothing, if that is the cause.
	parameter string
}

func (f *failure) Error() string { return f.cause.Error() }

// failf returns a failure. Its other arguments are those of fmt.Errorf.
func failf(status int, format string, args ...any) error {
	return &failure{status: status, cause: fmt.Errorf(format, args...)}
}

func notFound(format string, args ...any) error { return failf(http.StatusNotFound, format, args...) }

// noSuchItem is notFound for an item of the catalog that a parameter of the query names.
func noSuchItem(parameter, format string, args ...any) error {
	return &failure{status: http.StatusNotFound, cause: fmt.Errorf(format, args...), parameter: parameter}
}

// isServerFault reports whether there is an error that the user did not cause. Its text must stay off the page.
func isServerFault(err error) bool { return err != nil && !httperror.Refused(err) }

type failurePage struct {
	frame
	Cause string
	// Typed is what the form held that led here.
	Typed []typedField
}

func (v *visit) showFailure(err error) {
	status, cause := v.explain(err)
	page := failurePage{frame: v.frame("", http.StatusText(status)), Cause: cause}
	if v.caller != nil {
		page.Typed = v.typedFields()
	}
	_ = v.show(status, "failure", page) // It answers its own errors.
}

// explain returns the status and the message for an error.
func (v *visit) explain(err error) (status int, message string) {
	if known, ok := errors.AsType[*failure](err); ok {
		return known.status, wording.Message(known.cause)
	}
	return httperror.Answer(err, wording, v.Log)
}
