package systemd

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"

	"github.com/coreos/go-systemd/v22/journal"
)

// LogHandler logs lines of key=value pairs. In the journal they carry a priority, and no time of their own.
func LogHandler(w io.Writer, least slog.Level) slog.Handler {
	if isJournal, _ := journal.StderrIsJournalStream(); !isJournal {
		return slog.NewTextHandler(w, &slog.HandlerOptions{Level: least})
	}
	return journalHandler(w, least)
}

func journalHandler(w io.Writer, least slog.Level) slog.Handler {
	return slog.NewTextHandler(prioritized{w}, &slog.HandlerOptions{Level: least, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}})
}

var priorities = map[string]journal.Priority{
	"level=DEBUG": journal.PriDebug, "level=INFO": journal.PriInfo, "level=WARN": journal.PriWarning, "level=ERROR": journal.PriErr,
}

// prioritized turns the level that starts each line into the journal's prefix.
type prioritized struct{ io.Writer }

func (p prioritized) Write(line []byte) (int, error) {
	level, rest, _ := bytes.Cut(line, []byte(" "))
	_, err := fmt.Fprintf(p.Writer, "<%d>%s", priorities[string(level)], rest)
	return len(line), err
}
