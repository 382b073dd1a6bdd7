package host

import (
	"fmt"
	"strings"
	"testing"
)

func TestTooManyTypesOrWeightsAreRefused(t *testing.T) {
	const sparseByGradient = "extractor = [{plugin = 'lexical'}]\ndiscriminator.plugin = 'joint'"
	for types, want := range map[int]string{
		10001: "there are 10001 event types",
		10000: "sparse features for 20001 labels",
	} {
		job := newsJob(t, must(pipelineOf(t, sparseByGradient, "training.dev_share=0"))(t))
		job.Train, job.Dev = nil, nil
		for i := range types {
			job.Train = append(job.Train, marked(fmt.Sprintf("A [word%d|Type%[1]d] here.", i)))
		}
		if _, err := inProcess().Train(t.Context(), job); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d types: got %v, want %q", types, err, want)
		}
	}
}
