package main

import (
	"bufio"
	"regexp"
	"strings"
	"testing"

	"poolmeter/catalog/questions"
	"poolmeter/internal/ledger/ledgertest"
	"poolmeter/internal/testenv"
)

func TestATerminalAsksAgainAfterARefusedAnswer(t *testing.T) {
	answers := "DOLLAR|USD|Europe/Berlin|5|1||etl|||0.057||16|100|128|reports|256|48|bi|Reports|loads|32|||" +
		"2027-01-01|2026-03-01|"
	lines := strings.NewReader(strings.ReplaceAll(answers, "|", "\n"))
	var shown strings.Builder
	terminal := &prompter{answers: bufio.NewScanner(lines), out: &shown}
	first, err := questions.Interview(terminal.ask, ledgertest.At("2026-04-10T00:00:00Z"))
	testenv.Check(t, err)
	testenv.Equal(t, "the first day", first.Begins.String(), "2026-03-01")
	for _, cause := range []string{
		`"DOLLAR"`, `"5" is none of the choices`, "this one needs an answer", "max_cu 100 is not a multiple of step_cu 16",
		"max_cu 256 is above the pool's max_cu 128", "duplicate", "2027-01-01 is in the future",
	} {
		if !regexp.MustCompile("That will not do: .*" + cause).MatchString(shown.String()) {
			t.Errorf("no answer was refused for %s:\n%s", cause, &shown)
		}
	}
}
