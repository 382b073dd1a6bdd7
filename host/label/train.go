package label

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

// Settings suit the default pipeline to a few single sentences. With so few, the counts deserve more weight.
var Settings = []string{"dmbert.context=false", "statistics.prior_weight=2", "training.epochs=12"}

// Training says what the background is doing.
type Training struct {
	Running bool `json:"running"`
	// Done is the share of the steps that have been taken.
	Done float64 `json:"done"`
	// NextAt is the number of labelled sentences at which the next model is due.
	NextAt int `json:"next_at"`
	// Error is why the last training failed, if it did.
	Error string `json:"error,omitempty"`
}

// nextRound doubles the number of sentences, by a hundred at most.
func nextRound(labelled int) int {
	const first, longestWait = 25, 100
	return max(first, labelled+min(labelled, longestWait))
}

func (s *Session) labelled() (n int) {
	for _, a := range s.folder.answers {
		if !a.Unlabelled {
			n++
		}
	}
	return n
}

func (s *Session) isDue() bool {
	return s.labelled() >= nextRound(s.tried) && len(core.TypesOf(s.folder.documents(trainFile))) > 0
}

// IsDue reports whether enough has been labelled for a new model.
func (s *Session) IsDue() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.isDue()
}

func (s *Session) askForTrainingIfDue() {
	if !s.training.Running && s.isDue() {
		s.AskForTraining()
	}
}

// AskForTraining has [Session.TrainInBackground] train a model as soon as it can.
func (s *Session) AskForTraining() {
	select {
	case s.due <- struct{}{}:
	default:
	}
}

// TrainInBackground trains whenever a model is due, until ctx ends. Labelling goes on if that fails.
func (s *Session) TrainInBackground(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.due:
		}
		if err := s.Train(ctx); err != nil && ctx.Err() == nil {
			core.Say(ctx, "the answers are safe, but training failed: %v", err)
		} else if err == nil {
			core.Say(ctx, "saved a new model as %s", s.folder.path(ModelFolder))
		}
	}
}

// Train replaces the folder's model by one of all the answers so far, and takes its suggestions.
func (s *Session) Train(ctx context.Context) (err error) {
	job, labelled := s.beginTraining()
	defer func() { s.endTraining(err) }()
	if len(core.TypesOf(job.Train)) == 0 {
		return errors.New("no sentence outside the random sample has a trigger yet")
	}
	if job.Pipeline.Training.WordList, err = filepath.Abs(s.folder.path(wordsFile)); err != nil {
		return err
	}
	if _, err := s.host.Train(ctx, job); err != nil {
		return err
	}
	model, err := s.host.Load(ctx, job.Out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	s.mu.Lock()
	aside, others := s.toScan(len(s.rounds))
	s.mu.Unlock()
	scanned := slices.Concat(aside, others)
	tagged, err := model.Tag(ctx, documentsOf(scanned)...)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.takePredictions(scanned, tagged)
	return s.addRound(labelled, aside)
}

func (s *Session) beginTraining() (job host.Job, labelled int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.training = Training{Running: true}
	s.tried = s.labelled()
	job = host.Job{
		Pipeline: s.options.Pipeline.Clone(), From: s.options.From, Seed: s.options.Seed,
		Train: s.folder.documents(trainFile),
		Out:   s.folder.path(ModelFolder), Overwrite: true, Restart: true, NoCheckpoints: true,
	}
	job.Pipeline.Training.DevShare = 0 // every answer is dear, and the random sample must choose nothing
	job.OnStep = func(p host.Progress) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.training.Done = (float64(p.Epoch-1) + float64(p.Step)/float64(p.Steps)) / float64(p.Epochs)
	}
	return job, s.tried
}

func (s *Session) endTraining(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.training = Training{}
	if err != nil {
		s.training.Error = err.Error()
	}
	s.askForTrainingIfDue()
}

func (s *Session) takePredictions(scanned []*sentence, tagged []core.Document) {
	for _, sentence := range s.scanned {
		sentence.predicted, sentence.scanned = nil, false
	}
	s.scanned = scanned
	for i, sentence := range scanned {
		sentence.predicted, sentence.scanned = tagged[i].Triggers, true
	}
	s.findCues()
}
