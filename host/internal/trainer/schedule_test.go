package trainer

import "testing"

func TestOpenEpochsFollowTheSizeOfTheTrainingSet(t *testing.T) {
	for sentences, want := range map[int]int{1: 20, 600: 20, 1000: 12, 1279: 9, 3000: 4, 1e7: 4} {
		if got := epochsFor(sentences); got != want {
			t.Errorf("%d sentences get %d epochs, not %d", sentences, got, want)
		}
	}
}
