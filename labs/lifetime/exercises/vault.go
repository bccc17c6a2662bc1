package exercises

import (
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
	"github.com/rehearse/rehearse/labs/internal/scenario"
)

const (
	shorterToken judge.Trait = "the new token is shorter than the old one"
	sameToken    judge.Trait = "the new token is the same as the old one"
	oddToken     judge.Trait = "the token has quotes, capitals, spaces and line breaks"
	numericToken judge.Trait = "the token is a long number that starts with 0"
	longToken    judge.Trait = "the token is 10 KB long"
)

func vault() judge.Judge {
	missing := judge.Case{scenario.Missing}
	contract := judge.Contract{
		Axes: []judge.Axis{
			scenario.Names, {shorterToken, sameToken, oddToken, numericToken, longToken}, append(judge.Axis{scenario.Missing}, scenario.TimeLeft...),
			scenario.Durations, {scenario.Neighbours},
		},
		Heavy: []judge.Trait{scenario.Crowded}, Paths: []judge.Case{missing, {sameToken}}, CrashClaim: "ghost", RaceClaim: "vault",
		Scenario: func(d *judge.Draw) judge.Scenario {
			s := scenario.Name(d)
			lifetime := judge.Countdown{Length: scenario.Duration(d, 30*time.Hour, 45*time.Hour), Setting: "lifetime"}
			old, token := tokens(d)
			if s.StoreOthers(d.Word()); !d.Has(scenario.Missing) {
				d.World.Set(s.Key, old)
				s.Age(lifetime.Length)
			}
			store := func(w *judge.World) judge.Outcome {
				w.Set(s.Key, token)
				w.Expire(s.Key, lifetime)
				return judge.Outcome{}
			}
			// The lesson's SET XX does not bring back a vault that a logout has deleted.
			storeIfThere := func(w *judge.World) judge.Outcome {
				if !w.Exists(s.Key) {
					return judge.Outcome{MayFail: true}
				}
				return store(w)
			}
			rival := judge.Event{Story: "another refresh renews the vault", Do: func(w *judge.World) { w.Expire(s.Key, lifetime) }}
			return judge.Scenario{
				Op: "store_token", Prefix: s.Prefix, Keys: []string{s.Key},
				Args:  judge.Args{"id": s.ID, "token": token, "lifetime_ms": lifetime.Length.Milliseconds()},
				Model: store, Alternatives: []judge.Model{storeIfThere},
				Events: []judge.Event{rival, s.Expiry(""), s.Logout("")},
				Diagnoses: []judge.Expectation{func(c *judge.Call) error {
					if got := c.After.Keys[s.Key]; got.Type == "string" && got.Value != token && !d.Has(longToken) {
						return &judge.Mistake{Message: "the vault does not hold the new token", Want: strconv.Quote(token), Got: strconv.Quote(got.Value)}
					}
					return nil
				}},
			}
		},
	}
	return contract.Judge(
		contract.Holds("renews a vault that is running out", "vault", judge.Case{}, judge.Case{sameToken}),
		contract.Holds("shortens a vault from before the change", "trap-37", judge.Case{scenario.LongerLeft}),
		contract.Holds("copes with a vault that is gone", "vault", missing),
	)
}

func tokens(d *judge.Draw) (old, token string) {
	old, token = "token-"+d.Word(), "token-"+d.Word()
	switch {
	case d.Has(shorterToken):
		old += d.Word()
	case d.Has(sameToken):
		old = token
	case d.Has(oddToken):
		token = ` Bearer {"it's": "C:\new %s ]]"} โทเคน ` + token + "\r\n"
	case d.Has(numericToken):
		token = "0" + strconv.FormatInt(d.Int64()|1<<62, 10)
	case d.Has(longToken):
		token += strings.Repeat(d.Word(), 1700)
	}
	return old, token
}
