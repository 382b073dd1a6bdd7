package trainer

import "testing"

func TestOpenEpochsFollowTheSizeOfTheTrainingSet(t *testing.T) {
	for sentences, want := range map[int]int{1: 20, 400: 20, 1000: 8, 1279: 6, 2000: 4, 1e7: 4} {
		if got := epochsFor(sentences); got != want {
			t.Errorf("%d sentences get %d epochs, not %d", sentences, got, want)
		}
	}
}
