package state

// Doubt is why a key may not hold on our server what it holds on the page.
type Doubt struct {
	// Step is where it began.
	Step int
	Kind DoubtKind
	// FieldsOnly doubts concern a hash's fields, and not the key's own life.
	FieldsOnly bool
}

// DoubtKind is what happened at the step where a doubt began.
type DoubtKind uint8

// The kinds of doubt.
const (
	// Missed steps did not do here what the page takes them to have done.
	Missed DoubtKind = iota
	// Guessed steps made a random choice that the page does not show.
	Guessed
	// Elsewhere steps wrote on the page's second server, and so on our only one.
	Elsewhere
	// Assumed steps are true only under a premise that no set-up can stage.
	Assumed
)

// Doubt leaves keys in doubt until the page replaces them.
func (m *Model) Doubt(keys []Key, why *Doubt) {
	for _, key := range keys {
		if m.latestDoubt == nil {
			m.latestDoubt = map[int]*Doubt{}
		}
		m.entryOf(key).doubt, m.latestDoubt[key.DB] = why, why
	}
}

// DoubtOn returns what leaves one of the keys in doubt, or nil.
func (m *Model) DoubtOn(keys []Key) *Doubt {
	for _, key := range keys {
		if e := m.keys[key]; e != nil && e.doubt != nil {
			return e.doubt
		}
	}
	return nil
}

// DoubtIn returns the latest doubt about any key of a database, or nil.
func (m *Model) DoubtIn(db int) *Doubt { return m.latestDoubt[db] }
