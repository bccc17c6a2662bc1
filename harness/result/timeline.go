package result

// Timeline is what happened on the server during a lab or an exercise.
type Timeline struct {
	// Scale relates real time to the story's, such as "1 h = 200 ms".
	Scale  string  `json:"scale,omitempty"`
	Events []Event `json:"events"`
}

// Event is one moment of a timeline: a command, a note, or a look at the keys.
type Event struct {
	AtMS int64 `json:"at_ms"` // real time since the start
	// Story is the same moment on the scaled clock, such as "hour 25".
	Story   string `json:"story,omitempty"`
	Command string `json:"command,omitempty"`
	Note    string `json:"note,omitempty"`
	// Lives is every key and timed field that exists just after the event.
	// One that an earlier event listed and this one does not is gone.
	Lives []Life `json:"lives"`
}

// NoExpiry is the RemainingMS of something that has no deadline.
const NoExpiry = -1

// Life is how long a key, or one field of a hash, has left.
type Life struct {
	Key         string `json:"key"`
	Field       string `json:"field,omitempty"`
	RemainingMS int64  `json:"remaining_ms"`
}
