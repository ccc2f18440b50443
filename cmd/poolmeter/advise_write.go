package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"poolmeter/catalog"
	"poolmeter/rating/advisor"
)

// writeAdvice writes the catalog with each pool's advice on a topic followed.
// With no topic, it follows each pool's recommendation.
func (a *app) writeAdvice(review *advisor.Review, topic advisor.Topic, path string) error {
	obstacles := obstaclesToFollowing(review, topic)
	if len(obstacles) == len(review.Pools) {
		return fmt.Errorf("--follow %s does not apply:\n%s", topic, strings.Join(obstacles, "\n"))
	}
	pieces, changes := piecesToFollow(review, topic)
	text, err := review.Catalog(pieces...)
	if err != nil {
		return err
	}
	if err := writeNewFile(path, text); err != nil {
		return err
	}
	for _, obstacle := range obstacles {
		a.tell("--follow %s does not apply to %s.", topic, obstacle)
	}
	if len(pieces) == 0 {
		a.tell("Wrote the catalog to %s as it is, since no advice changes it.", path)
		return nil
	}
	a.tell("Wrote %s, which changes %s. To see what it would do: poolmeter apply -f %s --dry-run",
		path, strings.Join(changes, ", "), path)
	return nil
}

// piecesToFollow returns the advice that changes the catalog, and what each piece changes, in words.
func piecesToFollow(review *advisor.Review, topic advisor.Topic) (pieces []*advisor.Piece, changes []string) {
	for _, advice := range review.Pools {
		piece := advice.Recommended()
		if topic != "" {
			piece = advice.Piece(topic)
		}
		if piece == nil || !piece.Writable() {
			continue
		}
		pieces = append(pieces, piece)
		changes = append(changes, fmt.Sprintf("the %s of pool %s", piece.Topic, catalog.Quote(advice.Pool.Text)))
	}
	return pieces, changes
}

// obstaclesToFollowing has a sentence for each pool in which the advice on a topic cannot be followed.
func obstaclesToFollowing(review *advisor.Review, topic advisor.Topic) []string {
	if topic == "" {
		return nil
	}
	var obstacles []string
	for _, advice := range review.Pools {
		reason := whyNotFollow(advice, topic)
		if reason != "" {
			obstacles = append(obstacles, fmt.Sprintf("pool %s: %s", catalog.Quote(advice.Pool.Text), reason))
		}
	}
	return obstacles
}

// whyNotFollow is empty if the advice on a topic can be followed, even if it is to change nothing.
func whyNotFollow(advice *advisor.Advice, topic advisor.Topic) string {
	// A pool that could not be studied at all has no advice, and one reason that stands for every topic.
	hasNoAdvice := advice.Subscription == nil && advice.Schedules == nil && advice.Policies == nil
	notStudied := hasNoAdvice && len(advice.Skipped) == 1
	for _, skipped := range advice.Skipped {
		if skipped.Topic == topic || notStudied {
			return skipped.Reason + wording.Advice(skipped.Remedies)
		}
	}
	piece := advice.Piece(topic)
	switch {
	case piece == nil && advice.BilledByUse:
		return "it is billed by use, so it has no size to shape"
	case piece == nil && topic == advisor.OnPolicies:
		return "it is sized by plans, so it has schedules instead"
	case piece == nil:
		return "it is sized by queues, so it has policies instead"
	case piece.Keep || piece.Writable():
		return ""
	case advice.Subscription.Hindsight:
		return "it has ended, or is billed in another currency now"
	default:
		return "a smaller subscription takes other schedules; follow those"
	}
}

// writeNewFile refuses to replace a file, and leaves none behind if it fails.
func writeNewFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; remove it, or name a new file", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	err = errors.Join(err, file.Close())
	if err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
