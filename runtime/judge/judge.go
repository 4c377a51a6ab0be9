// Package judge puts questions to an outside classifier: Jev, or any OpenAI-compatible model.
// It checks that every question got a well-formed answer. How far to believe one is the policy's business.
package judge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

// The protocols that a service can speak.
const (
	Jev    = "jev"
	OpenAI = "openai"
)

// The kinds of question.
const (
	YesNo  = "yes-no"
	Choice = "choice"
	Score  = "score"
)

// A Service is where questions are sent.
type Service struct {
	API     string
	URL     string // the base, to which the protocol's path is added
	Model   string
	KeyEnv  string // the environment variable that holds the key; none is sent if empty
	Timeout time.Duration
}

// IsLocal reports whether it is on this machine.
func (s *Service) IsLocal() bool {
	u, err := url.Parse(s.URL)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Hostname() == "localhost" || address.IsLoopback()
}

// A Question is one thing to be judged.
type Question struct {
	Name    string
	Kind    string
	Text    string
	Options []Option // a choice's alternatives, or a score's levels from the lowest
}

// An Option is one possible answer.
type Option struct{ Label, Meaning string }

// An Answer has, for a yes or no, the chance of yes; for a score, its level counted from 0;
// and for a choice, its label and the confidence in it.
type Answer struct {
	Score  float64 `json:"score"`
	Choice string  `json:"choice,omitempty"`
}

// Ask puts all the questions about state in one request, and returns their answers in order.
func (s *Service) Ask(ctx context.Context, state any, questions []Question) ([]Answer, error) {
	ask := s.askJev
	if s.API == OpenAI {
		ask = s.askOpenAI
	}
	replies, err := ask(ctx, state, questions)
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, len(questions))
	for i, q := range questions {
		r := replies[q.Name]
		if r.number != nil {
			answers[i].Score = *r.number
		}
		if q.Kind == Choice {
			answers[i].Choice = r.choice
		}
		if r.number == nil || !q.Accepts(answers[i]) {
			return nil, fmt.Errorf("it gave no valid answer to %s", q.Name)
		}
	}
	return answers, nil
}

// A reply is an answer that has not been checked.
type reply struct {
	number *float64
	choice string
}

// Accepts reports whether a is a possible answer.
func (q Question) Accepts(a Answer) bool {
	most := 1.0
	if q.Kind == Score {
		most = float64(len(q.Options) - 1)
	}
	return 0 <= a.Score && a.Score <= most &&
		(q.Kind != Choice || slices.ContainsFunc(q.Options, func(o Option) bool { return o.Label == a.Choice }))
}

const maxReply = 1 << 20

var errMalformed = errors.New("its reply was malformed")

// post sends one request. Its errors quote nothing from the reply or the address, since they end up in reasons.
func (s *Service) post(caller context.Context, path string, request, into any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(caller, s.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(s.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return errors.New("its address is not valid")
	}
	req.Header.Set("Content-Type", "application/json")
	if s.KeyEnv != "" {
		key := strings.TrimSpace(os.Getenv(s.KeyEnv))
		if key == "" {
			return fmt.Errorf("%s is not set", s.KeyEnv)
		}
		req.Header.Set("Authorization", "Bearer "+key)
	}
	// A redirect would send the call somewhere that the policy never named.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(req)
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("it answered with status %d", response.StatusCode)
		}
		err = json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(into)
	}
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case err == nil:
		return nil
	case caller.Err() != nil:
		return errors.New("the time allowed for the event ran out before it answered")
	case ctx.Err() != nil:
		return fmt.Errorf("it did not answer within %v", s.Timeout)
	case unreachable:
		return errors.New("it could not be reached")
	}
	return errMalformed
}
