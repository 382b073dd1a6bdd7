package label

import "slices"

// A Status says how far a session has come.
type Status struct {
	// Sentences counts the distinct ones of the texts. Of the Labelled, Aside are of the random sample.
	Sentences int `json:"sentences"`
	Labelled  int `json:"labelled"`
	Aside     int `json:"aside"`
	Skipped   int `json:"skipped"`

	Types     []string   `json:"types"`
	Proposals []Proposal `json:"proposals"`
	Curve     []Point    `json:"curve"`
	Training  Training   `json:"training"`
}

// Status returns how far the session has come.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := Status{
		Sentences: len(s.pool),
		Labelled:  s.labelled(),
		Aside:     len(s.folder.documents(devFile)),
		Skipped:   len(s.folder.documents(skippedFile)),
		Types:     slices.Clone(s.types),
		Proposals: s.proposals(),
		Curve:     s.curve(),
		Training:  s.training,
	}
	status.Training.NextAt = nextRound(s.tried)
	return status
}
