package suggest

import "testing"

func TestNearest(t *testing.T) {
	names := []string{"GET", "SET", "SCARD", "SCAN", "paths"}
	for word, want := range map[string]string{"GTE": "GET", "scrad": "SCARD", "path": "paths", "node": "", "": ""} {
		if got := Nearest(word, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
