package report

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./][\w./+:@-]*$`)

// ShellWord quotes a name or a path, where that is needed, for a command that a user is meant to paste.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
