package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"poolmeter/catalog"
	"poolmeter/catalog/civil"
	"poolmeter/meter/usagefile"
)

// input is a file that a user named, or standard input.
type input struct {
	io.ReadCloser
	name      string
	sizeBytes int64 // -1 if unknown
}

func (a *app) openInput(path string) (*input, error) {
	if path == "-" {
		return &input{io.NopCloser(a.stdin), "standard input", -1}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	in := &input{file, path, -1}
	switch info, err := file.Stat(); {
	case err != nil:
		return nil, errors.Join(err, file.Close())
	case info.IsDir():
		return nil, errors.Join(fmt.Errorf("%s is a folder: name the files in it", path), file.Close())
	case info.Mode().IsRegular():
		in.sizeBytes = info.Size()
	}
	return in, nil
}

// usageFlags settle what a usage file leaves open.
type usageFlags struct {
	dateOrder choice[civil.DateOrder]
	decimal   choice[string]
}

func newUsageFlags(cmd *cobra.Command) *usageFlags {
	f := &usageFlags{}
	f.dateOrder.choices, f.decimal.choices = []string{string(civil.DayFirst), string(civil.MonthFirst)}, []string{"point", "comma"}
	cmd.Flags().Var(&f.dateOrder, "date-order", "how to read a date such as 03/04/2026")
	cmd.Flags().Var(&f.decimal, "decimal", "the decimal mark, for a file whose numbers do not show it")
	return f
}

// readUsage reads the files, each with a progress bar on a terminal. Close the result.
func (a *app) readUsage(ctx context.Context, paths []string, history *catalog.History, f *usageFlags) (*usagefile.Import, error) {
	marks := map[string]usagefile.Mark{"point": usagefile.Point, "comma": usagefile.Comma}
	files := usagefile.New(history, a.clock(), usagefile.Options{DateOrder: f.dateOrder.value, Decimal: marks[f.decimal.value]})
	for _, path := range paths {
		if err := a.withProgress(ctx, path, files.Read); err != nil {
			files.Close()
			return nil, err
		}
	}
	return files, nil
}

func (a *app) withProgress(ctx context.Context, path string, read func(name string, r io.Reader) error) error {
	in, err := a.openInput(path)
	if err != nil {
		return err
	}
	defer in.Close()
	var reader io.Reader = interruptible{ctx, in}
	if isTerminal(a.stderr) {
		bar := progressbar.NewOptions64(in.sizeBytes, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(in.name),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		defer func() { _ = bar.Finish() }() // It only clears the line.
		reader = io.TeeReader(reader, bar)
	}
	return read(in.name, reader)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// interruptible lets a signal end a long read.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
