package tomlfile

import (
	"bytes"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// TableLines gives the lines of each [[table]] header, by its dotted name.
func TableLines(content []byte) map[string][]int {
	lines := map[string][]int{}
	var parser unstable.Parser
	parser.Reset(bytes.TrimPrefix(content, []byte("\ufeff")))
	for parser.NextExpression() {
		if table := parser.Expression(); table.Kind == unstable.ArrayTable {
			var parts []string
			line := 0
			for key := table.Key(); key.Next(); {
				parts = append(parts, string(key.Node().Data))
				line = parser.Shape(key.Node().Raw).Start.Line
			}
			name := strings.Join(parts, ".")
			lines[name] = append(lines[name], line)
		}
	}
	return lines
}
