package notify

import (
	"strings"
	"testing"

	"poolmeter/catalog"
	"poolmeter/internal/fleet/notice"
	"poolmeter/rating/statement"
)

func TestOnlyARepeatedStatementSaysThatItReplacesOne(t *testing.T) {
	for _, repeated := range []bool{false, true} {
		message := notice.Message{Statement: &statement.Statement{Team: catalog.NameOf("bi")}, ReplacesEarlier: repeated}
		for _, text := range []string{statementSubject(message), statementLetter(message)} {
			if strings.Contains(text, "replaces") != repeated {
				t.Errorf("repeated is %t, and the mail has %q", repeated, text)
			}
		}
	}
}
