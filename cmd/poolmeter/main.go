// Command poolmeter meters, schedules and bills pools of compute units.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"poolmeter/catalog/civil"
)

func main() {
	os.Exit(run(systemClock))
}

func systemClock() civil.Instant { return civil.FromTime(time.Now()) }

func run(clock func() civil.Instant) (exitCode int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean end. A second one ends the process at once.
	context.AfterFunc(ctx, stop)

	collectWithin(commandBudget)
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, clock: clock}
	err := a.root().ExecuteContext(ctx)
	err = errors.Join(err, a.close())
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "poolmeter:", message(err))
	return 1
}
