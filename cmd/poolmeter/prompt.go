package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"poolmeter/catalog"
	"poolmeter/catalog/questions"
)

// prompter asks questions on standard error, and reads a line for each answer.
type prompter struct {
	answers *bufio.Scanner
	out     io.Writer
	// isPiped is true without a terminal: nothing else shows the answers, and nobody can correct one.
	isPiped bool
}

func (a *app) newPrompter() *prompter {
	if file, ok := a.stdin.(*os.File); ok && isTerminal(file) {
		return &prompter{answers: bufio.NewScanner(file), out: a.stderr}
	}
	asUTF8 := transform.NewReader(a.stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	return &prompter{answers: bufio.NewScanner(asUTF8), out: a.stderr, isPiped: true}
}

func (p *prompter) printf(format string, args ...any) { _, _ = fmt.Fprintf(p.out, format, args...) }

// ask is a questions.Asker. Once a pipe has ended, each answer is empty.
func (p *prompter) ask(q questions.Question, accept func(string) error) (string, error) {
	p.printf("\n")
	for i, choice := range q.Choices {
		p.printf("  %d, %s: %s. %s\n", i+1, choice.Value, choice.Label, choice.Hint)
	}
	p.printf("  %s\n", q.Hint)
	for {
		p.printf("%s: ", promptOf(q))
		ended := !p.answers.Scan()
		if err := p.answers.Err(); err != nil {
			return "", fmt.Errorf("reading the answers: %w", err)
		}
		typed := strings.TrimSpace(p.answers.Text())
		if p.isPiped || ended {
			p.printf("%s\n", strings.Trim(strconv.Quote(typed), `"`))
		}
		if ended && !p.isPiped {
			return "", endedAt(q)
		}
		answer := chosen(q, cmp.Or(typed, q.Suggested))
		problem := accept(answer)
		switch {
		case problem == nil:
			return answer, nil
		case ended:
			return "", endedAt(q)
		case p.isPiped:
			// The next line answers the next question, and must not be taken for another try.
			return "", fmt.Errorf("the answer to %s will not do, so nothing was written: %w", catalog.Quote(q.Label), problem)
		}
		p.printf("  That will not do: %v.\n", problem)
	}
}

func endedAt(q questions.Question) error {
	return fmt.Errorf("the answers ended at %s, so nothing was written", catalog.Quote(q.Label))
}

// promptOf is the question with its unit, and with what an empty answer stands for.
func promptOf(q questions.Question) string {
	prompt := strings.TrimSuffix(q.Label, "?")
	if q.Unit != "" {
		prompt += " (" + q.Unit + ")"
	}
	if q.Suggested != "" || q.Optional {
		prompt += " [" + cmp.Or(q.Suggested, q.Default, "none") + "]"
	}
	return prompt
}

// chosen returns the choice that an answer names, by its number or in any letter case, or else the answer itself.
func chosen(q questions.Question, answer string) string {
	for i, choice := range q.Choices {
		if answer == strconv.Itoa(i+1) || strings.EqualFold(answer, choice.Value) {
			return choice.Value
		}
	}
	return answer
}
