package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file keeps account of what each verdict has taught, so that a later answer replaces an earlier one.

// recallLessons reads what stands of the earlier answers about a verdict. Its session knows nothing of forgetting or of imports.
func (t *turn) recallLessons(about *decided) (err error) {
	if t.standing = about.taught; len(about.taught) > 0 && t.known.archive != nil {
		if t.standing, err = t.known.archive.Standing(about.taught); err != nil {
			return fmt.Errorf("%w: %w", ErrNotKept, err)
		}
	}
	return nil
}

// teach makes the tallies all that the user has said to one pupil about a verdict, in place of any said before.
func (t *turn) teach(about *decided, pupil string, tallies []Tally) {
	var taught []Evidence
	for i, tally := range tallies {
		evidence := t.evidence(about.verdict, "answer", tally)
		evidence.Key += answerMark + pupil + answerMark + strconv.Itoa(i)
		taught = append(taught, evidence)
	}
	for _, earlier := range t.standing {
		if pupilOf(earlier, about.taught) != pupil {
			continue
		}
		if t.withdrawn = append(t.withdrawn, earlier); !hasKey(taught, earlier.Key) {
			taught = append(taught, Evidence{Key: earlier.Key, Time: time.Now().UTC(), Tally: earlier.scaled(0)})
		}
	}
	t.change.Taught = append(t.change.Taught, taught...)
}

// answerMark parts the key of an answer's evidence: the verdict, the pupil, and which of its lessons.
const answerMark = "/"

const verdictKeyLength = 32

// pupilOf returns whom one of a verdict's lessons was for. Store 1's keys do not say, but all were for the first's belief.
func pupilOf(lesson Evidence, all []Evidence) string {
	first, last := strings.Index(lesson.Key, answerMark), strings.LastIndex(lesson.Key, answerMark)
	if first == last {
		return all[slices.IndexFunc(all, func(e Evidence) bool { return !strings.Contains(e.Key, answerMark) })].Belief
	}
	return lesson.Key[first+1 : last]
}

func hasKey(all []Evidence, key string) bool {
	return slices.ContainsFunc(all, func(e Evidence) bool { return e.Key == key })
}

// saidBefore reports whether the turn's answer only repeats one that still stands.
func (t *turn) saidBefore() bool {
	return len(t.withdrawn) > 0 && slices.EqualFunc(t.change.Taught, t.withdrawn, func(now, before Evidence) bool {
		if now.Kind == Shape && before.Kind == Shape {
			now.Context = maps.Clone(now.Context)
			now.Context[timeKey] = before.Context[timeKey]
		}
		return reflect.DeepEqual(now.Tally, before.Tally)
	})
}

// evidence dates a tally, under a key that names one lesson from a verdict without giving its session away.
func (t *turn) evidence(from verdict, lesson string, tally Tally) Evidence {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %d %d %s", t.event.Session, from.id, from.era, from.fingerprint, lesson))
	return Evidence{Key: hex.EncodeToString(sum[:verdictKeyLength/2]), Time: cmp.Or(t.event.Time, time.Now()).UTC(), Tally: tally}
}

func sameTallies(a, b []Evidence) bool {
	return slices.EqualFunc(a, b, func(a, b Evidence) bool { return reflect.DeepEqual(a.Tally, b.Tally) })
}

// lessons returns the net effect of the turn on the user's evidence.
func (t *turn) lessons() []Tally {
	var tallies []Tally
	for _, evidence := range t.change.Taught {
		tallies = append(tallies, evidence.Tally)
	}
	for _, evidence := range t.withdrawn {
		tallies = append(tallies, evidence.scaled(-1))
	}
	return tallies
}
