package probe

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/tomlfile"
)

// FormatVersion is the newest version of probe.toml that this release reads.
const FormatVersion = 1

// Template is a probe.toml to start from.
//
//go:embed template.toml
var Template []byte

// Spec is the content of a probe.toml.
type Spec struct {
	Version      int              `toml:"version"`
	Run          []string         `toml:"run"`
	StartTimeout *config.Duration `toml:"start_timeout"`

	Visit    *request `toml:"visit"`
	Login    *request `toml:"login"`
	SignedIn *request `toml:"signed_in"`
	Write    *request `toml:"write"`
	Logout   *request `toml:"logout"`

	Headers map[string]string `toml:"headers"`
	Tokens  map[string]*token `toml:"tokens"`
	Skip    []string          `toml:"skip"`

	file    string
	content []byte
}

type request struct {
	Method  string            `toml:"method"`
	Path    string            `toml:"path"`
	Headers map[string]string `toml:"headers"`
	Form    map[string]any    `toml:"form"`
	JSON    any               `toml:"json"`
	// key is its name in the file.
	key string
}

func (r *request) String() string { return r.Method + " " + r.Path }

// A token is a value, such as one against CSRF, that a page hands out for the next request.
type token struct {
	Path    string         `toml:"path"`
	Pattern *regexp.Regexp `toml:"pattern"`
	Cookie  string         `toml:"cookie"`
}

// Parse reads a probe.toml. An error names its file and line.
func Parse(file string, content []byte) (*Spec, error) {
	s := &Spec{file: file, content: content}
	err := tomlfile.Decode(file, content, s)
	switch {
	case s.Version > FormatVersion: // its keys may be unknown here
		return nil, s.errorAt("version", "version %d needs a newer rehearse; this one reads version %d", s.Version, FormatVersion)
	case err != nil:
		return nil, err
	case s.Version != FormatVersion:
		return nil, s.errorAt("version", "the file must say version = %d", FormatVersion)
	}
	if s.Visit == nil {
		s.Visit = &request{Path: "/"}
	}
	err = cmp.Or(
		s.settle("visit", s.Visit), s.settle("login", s.Login), s.settle("signed_in", s.SignedIn), s.settle("logout", s.Logout),
		s.checkHeaders("headers", s.Headers), s.settleTokens(), s.settleSkips())
	if err == nil && s.Write != nil {
		err = s.settle("write", s.Write)
	}
	return s, err
}

func (s *Spec) lineOf(key string) int { return tomlfile.KeyLine(s.content, key) }

// A Problem is a fault of the app or of its probe.toml that leaves no verdict.
type Problem struct {
	File    string
	Line    int
	Message string
}

func (p *Problem) Error() string { return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message) }

func (s *Spec) errorAt(key, format string, args ...any) error {
	return &Problem{s.file, s.lineOf(key), fmt.Sprintf(format, args...)}
}

// settle gives a request its defaults, and checks it.
func (s *Spec) settle(key string, r *request) error {
	switch {
	case r == nil:
		return s.errorAt(key, `%s is missing; write it as %[1]s = { method = "POST", path = "/%[1]s" }`, key)
	case !isPath(r.Path):
		return s.errorAt(key, "%s needs a path that starts with /, and no host: rehearse talks only to the app that it starts", key)
	case r.Form != nil && r.JSON != nil:
		return s.errorAt(key, "%s can have a form or json, not both", key)
	case r.Method == "" && (r.Form != nil || r.JSON != nil):
		r.Method = http.MethodPost
	}
	if r.key, r.Method = key, strings.ToUpper(cmp.Or(r.Method, http.MethodGet)); !httpguts.ValidHeaderFieldName(r.Method) {
		return s.errorAt(key, "%q is not an HTTP method", r.Method)
	}
	for _, name := range s.tokensOf(r) {
		if s.Tokens[name] == nil {
			return s.errorAt(key, "%s has {%s}, but there is no tokens.%[2]s to say where it comes from", key, name)
		}
	}
	return s.checkHeaders(key, r.Headers)
}

// tokenMark matches {name} where it is a word of its own, and so not part of a password.
var tokenMark = regexp.MustCompile(`\B\{([\w-]+)\}\B`)

// tokensOf returns the names of the tokens that a request takes.
func (s *Spec) tokensOf(r *request) (names []string) {
	for _, mark := range tokenMark.FindAllStringSubmatch(fmt.Sprintln(r.Path, r.Form, r.JSON, r.Headers, s.Headers), -1) {
		names = append(names, mark[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func isPath(path string) bool {
	_, err := url.ParseRequestURI(path)
	return err == nil && strings.HasPrefix(path, "/")
}

func (s *Spec) checkHeaders(key string, headers map[string]string) error {
	for name, value := range headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return s.errorAt(key, "%q cannot be sent as a header", name+": "+value)
		}
	}
	return nil
}

func (s *Spec) settleTokens() error {
	for _, name := range slices.Sorted(maps.Keys(s.Tokens)) {
		switch t := s.Tokens[name]; {
		case t.Path != "" && !isPath(t.Path):
			return s.errorAt("tokens", "the token %s needs a path that starts with /", name)
		case (t.Pattern == nil) == (t.Cookie == ""), t.Pattern != nil && t.Pattern.NumSubexp() != 1:
			return s.errorAt("tokens", "the token %s needs either a cookie, or a pattern with one (group) around the value", name)
		}
	}
	return nil
}

func (s *Spec) settleSkips() error {
	var names []string
	for _, c := range checks {
		names = append(names, c.name)
	}
	for i, name := range s.Skip {
		if s.Skip[i] = strings.ToLower(name); !slices.Contains(names, s.Skip[i]) {
			return s.errorAt("skip", "there is no check %q; they are %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func (s *Spec) skips(check string) bool { return slices.Contains(s.Skip, check) }
