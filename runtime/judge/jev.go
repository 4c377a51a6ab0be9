package judge

import "context"

type jevQuestion struct {
	Type         string `json:"type"`
	Instructions string `json:"instructions"`
	Criteria     any    `json:"criteria,omitempty"`
}

func (s *Service) askJev(ctx context.Context, state any, questions []Question) (map[string]reply, error) {
	asked := map[string]jevQuestion{}
	for _, q := range questions {
		meanings, levels := map[string]string{}, []string{}
		for _, o := range q.Options {
			meanings[o.Label], levels = o.Meaning, append(levels, o.Meaning)
		}
		asked[q.Name] = map[string]jevQuestion{
			YesNo:  {"noul", q.Text, map[string]string{"true": "Yes.", "false": "No."}},
			Choice: {"choice", q.Text, meanings},
			Score:  {"score", q.Text, levels},
		}[q.Kind]
	}
	var response struct {
		Answers map[string]struct {
			Noul, Score, Confidence *float64
			Choice                  string
		}
	}
	if err := s.post(ctx, "/v1/systemone", map[string]any{"model": s.Model, "state": state, "questions": asked}, &response); err != nil {
		return nil, err
	}
	replies := map[string]reply{}
	for _, q := range questions {
		a := response.Answers[q.Name]
		replies[q.Name] = reply{map[string]*float64{YesNo: a.Noul, Choice: a.Confidence, Score: a.Score}[q.Kind], a.Choice}
	}
	return replies, nil
}
