package report

import "github.com/rehearse/rehearse/harness/result"

// A provedClaim is a claim with the checks that cite it.
type provedClaim struct {
	result.Claim
	// Evidence holds only the citing checks of each case that has any.
	Evidence []result.Case
}

// claimsOf lists a run's claims as declared, then any that are only cited.
func claimsOf(run *result.Run) []provedClaim {
	claims := make([]provedClaim, len(run.Claims))
	index := map[string]int{}
	for i, claim := range run.Claims {
		claims[i].Claim, index[claim.ID] = claim, i
	}
	for i := range run.Cases {
		c := &run.Cases[i]
		for j := range c.Checks {
			id := c.Checks[j].Claim
			if id == "" {
				continue
			}
			if _, declared := index[id]; !declared {
				index[id] = len(claims)
				claims = append(claims, provedClaim{ID: id})
			}
			claims[index[id]].cite(c, c.Checks[j])
		}
	}
	return claims
}

func (p *provedClaim) cite(c *result.Case, check result.Check) {
	if n := len(p.Evidence); n == 0 || p.Evidence[n-1].Name != c.Name {
		p.Evidence = append(p.Evidence, result.Case{Kind: c.Kind, Name: c.Name})
	}
	last := &p.Evidence[len(p.Evidence)-1]
	last.Checks = append(last.Checks, check)
}

func (p *provedClaim) verdict() verdict {
	var tally result.Tally
	tally.Add(p.Evidence...)
	return tallyVerdict(tally)
}

const noEvidence = "no check in this run cites it"

func (p *printer) claims(run *result.Run) {
	p.gap()
	claims := claimsOf(run)
	if len(claims) == 0 {
		p.line("Nothing that was checked declares or cites a claim.")
		return
	}
	p.line(p.paint(bold, "Claims"))
	holding := 0
	for _, claim := range claims {
		v := claim.verdict()
		if v == passed {
			holding++
		}
		p.line(p.badge(v), " ", p.paint(bold, oneLine(claim.ID)), "  ", oneLine(claim.Text))
		if len(claim.Evidence) == 0 {
			p.row("evidence", noEvidence)
		}
		for _, c := range claim.Evidence {
			label := string(c.Kind)
			for i := range c.Checks {
				p.row(label, p.evidence(&c, &c.Checks[i]))
				label = ""
			}
		}
	}
	p.line("Proved: ", count(holding, "claim"), " of ", itoa(len(claims)))
}

func (p *printer) evidence(c *result.Case, check *result.Check) string {
	text := oneLine(evidencePlace(c, check)) + ": " + p.paint(checkVerdict(check).style(), statusLabel(check)) + ": " + title(check)
	if aside := evidenceAside(check); aside != "" {
		text += p.paint(dim, " ("+oneLine(head(aside, titleColumns))+")")
	}
	return text
}

// evidencePlace is where to look: the line of a page, or the lab to run.
func evidencePlace(c *result.Case, check *result.Check) string {
	if c.Kind == result.Lab || check.File == "" {
		return c.Name
	}
	return location(check)
}

func evidenceAside(check *result.Check) string {
	if check.Status != result.Pass && check.Reason != "" {
		return check.Reason
	}
	return string(check.Evidence)
}
