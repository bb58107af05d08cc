package remote

import (
	"net/http"
	"testing"
	"time"
)

func TestPauseFollowsRetryAfter(t *testing.T) {
	inAMinute := time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
	for text, want := range map[string][2]time.Duration{
		"":        {firstPause / 2, firstPause},
		"soon":    {firstPause / 2, firstPause},
		"7":       {7 * time.Second, 7 * time.Second},
		inAMinute: {30 * time.Second, time.Minute},
	} {
		pause, retries := Pause(1, nil, http.Header{"Retry-After": {text}})
		if !retries || pause < want[0] || pause > want[1] {
			t.Errorf("Retry-After: %s gives %v, %v", text, pause, retries)
		}
	}
}
