package require

import (
	"testing"

	"github.com/rehearse/rehearse/harness/result"
)

func TestAlternatives(t *testing.T) {
	redis, valkey := result.Server{Name: "redis", Version: "8.10.2"}, result.Server{Name: "valkey", Version: "9.1.0"}
	for text, want := range map[string][2]bool{
		"redis>=7.2":              {true, true},
		"redis>=8.9":              {true, false},
		"Redis >= 7.4, <8":        {false, false},
		"module json":             {false, false},
		"valkey>=8":               {false, true},
		"redis>=7.4 or valkey>=9": {true, true},
	} {
		r, err := Parse(text)
		if got := [2]bool{r.Lacking(redis) == "", r.Lacking(valkey) == ""}; err != nil || got != want {
			t.Errorf("%s: met by Redis and Valkey: %v, %v; want %v", text, got, err, want)
		}
	}
}
