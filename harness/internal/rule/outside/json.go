package outside

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/command"
)

// memberPath matches a path that names one member of nested objects, in either syntax.
var memberPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\$?\.)?([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)$`) })

// jsonShown returns the one value that a reply shows for a path.
func jsonShown(d Difference, path string) (value string, ok bool) {
	if !d.Want.IsText() || strings.Contains(d.Want.Text, "...") || strings.Contains(d.Want.Text, "…") {
		return "", false
	}
	shown := jsontext.Value(d.Want.Text)
	if strings.HasPrefix(path, "$") { // the reply lists the matches
		var matches []jsontext.Value
		if json.Unmarshal(shown, &matches) != nil || len(matches) != 1 {
			return "", false
		}
		shown = matches[0]
	}
	ok = shown.Compact() == nil
	return string(shown), ok
}

// jsonLearner returns how a reply tells of a whole document or of one member, or nil if it does not.
func jsonLearner(d Difference) learner {
	path := "."
	if len(d.Args) > 2 {
		path = d.Args[2]
	}
	value, ok := jsonShown(d, path)
	switch {
	case d.Command.Name == "JSON.GET" && len(d.Args) <= 3:
	case d.Command.Name == "JSON.NUMINCRBY":
		after, errAfter := strconv.ParseInt(value, 10, 64)
		added, errAdded := strconv.ParseInt(d.Args[3], 10, 64)
		value, ok = strconv.FormatInt(after-added, 10), errAfter == nil && errAdded == nil
	default:
		return nil
	}
	member := memberPath().FindStringSubmatch(path)
	if !ok || member == nil && !command.IsRoot(path) {
		return nil
	}
	return func(s *Sketch, _ Difference) bool {
		if member == nil {
			s.text, s.whole = value, true
		} else {
			s.put("$."+member[1], value)
		}
		return true
	}
}

// jsonCommands returns the commands that make a document. The members go in
// last, since the page may have changed them before it showed the whole.
func (s *Sketch) jsonCommands(key string) [][]string {
	members := map[string]string{}
	for _, e := range s.elements {
		if e.values != nil {
			members[e.name] = e.values[0]
		}
	}
	for _, path := range slices.Collect(maps.Keys(members)) {
		for end := len("$."); end < len(path) && !s.whole; end++ {
			if path[end] != '.' {
				continue
			}
			if s.has(path[:end]) { // it holds the objects below it
				break
			}
			members[path[:end]] = "{}"
		}
	}
	commands := [][]string{{"JSON.SET", key, "$", cmp.Or(s.text, "{}")}}
	for _, path := range slices.Sorted(maps.Keys(members)) {
		commands = append(commands, []string{"JSON.SET", key, path, members[path]})
	}
	return commands
}
