package serve

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// A stream sends server-sent events, each with one line of JSON. A browser that
// has gone shows as the end of the request's context, so sends need no checking.
type stream struct{ w http.ResponseWriter }

func openStream(w http.ResponseWriter) stream {
	w.Header().Set("Content-Type", "text/event-stream")
	_ = http.NewResponseController(w).Flush()
	return stream{w}
}

func (s stream) send(event, text string) {
	data, _ := json.Marshal(text)
	fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", event, data)
	_ = http.NewResponseController(s.w).Flush()
}

// sendView sends a template's HTML as the event of the same name.
func (s stream) sendView(v views, name string, data any) {
	html, err := v.fragment(name, data)
	if err != nil {
		s.send("problem", err.Error())
		return
	}
	s.send(name, string(html))
}
