package pulse

import (
	"errors"
	"slices"
	"testing"
	"time"

	"aid/sshhop/internal/transport"
)

func TestMeterKeepsTheLatest(t *testing.T) {
	var m Meter
	var all []time.Duration
	for sample := range time.Duration(3 * keptSamples) {
		if err := m.Await(t.Context(), nil, func() { m.Add(sample) }); err != nil {
			t.Fatal(err)
		}
		all = append(all, sample)
		if got, want := m.Recent(), all[max(len(all)-keptSamples, 0):]; !slices.Equal(got, want) {
			t.Fatalf("kept %v, want %v", got, want)
		}
	}
	lost := make(chan struct{})
	if err := m.Await(t.Context(), lost, func() { close(lost) }); !errors.Is(err, transport.ErrLost) {
		t.Errorf("on a lost connection: %v", err)
	}
}
