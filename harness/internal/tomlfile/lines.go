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

// KeyLine is the line of KeyOffset.
func KeyLine(content []byte, name string) int {
	return 1 + bytes.Count(content[:KeyOffset(content, name)], []byte("\n"))
}

// KeyOffset is where a key is first given a value or a table, or 0 if it never is.
func KeyOffset(content []byte, name string) int {
	text := bytes.TrimPrefix(content, []byte("\ufeff"))
	var parser unstable.Parser
	parser.Reset(text)
	for parser.NextExpression() {
		if pair := parser.Expression(); pair.Kind == unstable.KeyValue || pair.Kind == unstable.Table {
			if key := pair.Key(); key.Next() && string(key.Node().Data) == name {
				return len(content) - len(text) + int(key.Node().Raw.Offset)
			}
		}
	}
	return 0
}
