package report

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/rehearse/rehearse/harness/result"
)

// A matrix is a table of cases or claims by server.
type matrix struct {
	subject string
	servers []result.Server
	rows    []matrixRow
	index   map[string]int
}

type matrixRow struct {
	name  string
	cells []matrixCell
}

// A matrixCell is the zero value where a server did not run the row.
type matrixCell struct {
	text    string
	verdict verdict
}

func (c matrixCell) holds() bool { return c.verdict == passed || c.verdict == ran }

func newMatrix(subject string, r *result.Report) *matrix {
	m := &matrix{subject: subject, index: map[string]int{}}
	for i := range r.Runs {
		m.servers = append(m.servers, r.Runs[i].Server)
	}
	return m
}

func caseMatrix(r *result.Report) *matrix {
	m := newMatrix("File or lab", r)
	for column := range r.Runs {
		for _, c := range checkedCases(&r.Runs[column]) {
			m.set(c.Kind, c.Name, column, cellOf(*c))
		}
	}
	return m
}

func claimMatrix(r *result.Report) *matrix {
	m := newMatrix("Claim", r)
	for column := range r.Runs {
		for _, claim := range claimsOf(&r.Runs[column]) {
			m.set("", claim.ID, column, cellOf(claim.Evidence...))
		}
	}
	return m
}

func (m *matrix) set(kind result.Kind, name string, column int, cell matrixCell) {
	key := string(kind) + " " + name
	if _, found := m.index[key]; !found {
		m.index[key] = len(m.rows)
		m.rows = append(m.rows, matrixRow{name, make([]matrixCell, len(m.servers))})
	}
	m.rows[m.index[key]].cells[column] = cell
}

// cellOf sums cases up. Short of a failure, it names the first thing that the
// server lacks, also where the author foresaw that with @require.
func cellOf(cases ...result.Case) matrixCell {
	var tally result.Tally
	tally.Add(cases...)
	v := tallyVerdict(tally)
	if v == failed {
		return matrixCell{itoa(tally.Fail) + " failed", v}
	}
	if v == broken {
		return matrixCell{string(v), v}
	}
	for _, c := range cases {
		for i := range c.Checks {
			if check := &c.Checks[i]; check.Needs != "" && check.Status != result.Pass {
				if v == passed || v == ran {
					v = skipped
				}
				return matrixCell{"needs " + head(check.Needs, 32), v}
			}
		}
	}
	return matrixCell{string(v), v}
}

// oldest names, for Redis and for each fork, the oldest server that a row holds on.
func (m *matrix) oldest(row matrixRow) string {
	var oldest []result.Server
	for i, server := range m.servers {
		if !row.cells[i].holds() {
			continue
		}
		at := slices.IndexFunc(oldest, func(s result.Server) bool { return s.Name == server.Name })
		if at < 0 {
			oldest = append(oldest, server)
		} else if isOlder(server.Version, oldest[at].Version) {
			oldest[at] = server
		}
	}
	if oldest == nil {
		return "none"
	}
	names := make([]string, len(oldest))
	for i, server := range oldest {
		names[i] = serverName(server)
	}
	return strings.Join(names, ", ")
}

func isOlder(a, b string) bool {
	first, errA := semver.NewVersion(a)
	second, errB := semver.NewVersion(b)
	return errA == nil && errB == nil && first.LessThan(second)
}

// table is the matrix with its heading and its last column, as cells. A large
// one leaves out the rows in which no server fails or differs, and says how many.
func (m *matrix) table(all bool) (table [][]matrixCell, omitted []string) {
	var holding, alike int
	heading := []matrixCell{{text: m.subject}}
	for _, server := range m.servers {
		heading = append(heading, matrixCell{text: serverName(server)})
	}
	table = append(table, append(heading, matrixCell{text: "Oldest that holds"}))
	for _, row := range m.rows {
		switch large := !all && len(m.rows) > smallRun; {
		case large && !slices.ContainsFunc(row.cells, func(c matrixCell) bool { return !c.holds() }):
			holding++
		case large && !slices.ContainsFunc(row.cells, func(c matrixCell) bool { return c != row.cells[0] || c.verdict == failed || c.verdict == broken }):
			alike++
		default:
			table = append(table, slices.Concat([]matrixCell{{text: row.name}}, row.cells, []matrixCell{{text: m.oldest(row)}}))
		}
	}
	omitted = counted{holding, "more hold on every server."}.appendTo(omitted)
	return table, counted{alike, "more are unverified, known or skipped alike on every server."}.appendTo(omitted)
}

func (p *printer) matrix(m *matrix, all bool) {
	if len(m.rows) == 0 {
		return
	}
	table, omitted := m.table(all)
	p.grid(table)
	for _, note := range omitted {
		p.line(p.paint(dim, note))
	}
}

// grid lines up a table whose first row is its heading.
func (p *printer) grid(table [][]matrixCell) {
	widths := make([]int, len(table[0]))
	for _, row := range table {
		for i := range row {
			row[i].text = oneLine(row[i].text)
			widths[i] = max(widths[i], columns(row[i].text))
		}
	}
	p.gap()
	for n, row := range table {
		parts := make([]string, len(row))
		for i, cell := range row {
			text := cell.text
			if n == 0 {
				text = p.paint(bold, text)
			} else if cell.verdict != "" {
				text = p.paint(cell.verdict.style(), text)
			}
			parts[i] = text + strings.Repeat(" ", widths[i]-columns(cell.text)+2)
		}
		p.line(parts...)
	}
}
