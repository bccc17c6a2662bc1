package sample

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rehearse/rehearse/harness/internal/document"
)

type notebook struct {
	Cells []struct {
		Type    string     `json:"cell_type"`
		Source  storedText `json:"source"`
		Outputs []output   `json:"outputs"`
	} `json:"cells"`
	Metadata struct {
		Kernel struct {
			Language string `json:"language"`
		} `json:"kernelspec"`
	} `json:"metadata"`
}

type output struct {
	Type   string     `json:"output_type"`
	Stream string     `json:"name"`
	Text   storedText `json:"text"`
	Data   struct {
		Plain storedText `json:"text/plain"`
	} `json:"data"`
	ErrorName  storedText `json:"ename"`
	ErrorValue string     `json:"evalue"`
}

// storedText is a string or a list of them, with where it stands in the file.
type storedText struct {
	text       string
	start, end int
	// ends holds the offset at which the first string of each line ends.
	ends []int
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *storedText) UnmarshalJSONFrom(from *jsontext.Decoder) error {
	isList := from.PeekKind() == '['
	var text strings.Builder
	for first := true; ; first = false {
		token, err := from.ReadToken()
		if err != nil {
			return err
		}
		if t.end = int(from.InputOffset()); first && isList {
			t.start = t.end - 1
			continue
		}
		if token.Kind() == '"' {
			for line := range strings.Lines(token.String()) {
				if text.Len() == 0 || strings.HasSuffix(text.String(), "\n") {
					t.ends = append(t.ends, t.end)
				}
				text.WriteString(line)
			}
		} else if token.Kind() != ']' && token.Kind() != 'n' {
			return errors.New("a cell's text is not a string")
		}
		if !isList || token.Kind() == ']' {
			t.text = text.String()
			return nil
		}
	}
}

var (
	magic      = pattern(`^\s*(?:[%!]|\w+ = [%!]|pip install )`)
	timingOnly = pattern(`^%%time\s*$|^%time `)
)

func readNotebook(content []byte) (pieces []piece, err error) {
	// Blanks in place of a byte-order mark keep every offset.
	if rest, marked := bytes.CutPrefix(content, []byte("\ufeff")); marked {
		content = append([]byte("   "), rest...)
	}
	var breaks []int
	for at, b := range content {
		if b == '\n' {
			breaks = append(breaks, at)
		}
	}
	lineAt := func(offset int) int {
		line, _ := slices.BinarySearch(breaks, offset)
		return line + 1
	}
	var book notebook
	if err := json.Unmarshal(content, &book, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		offset := int64(0)
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset = syntax.ByteOffset
		}
		return nil, document.Errorf(lineAt(int(offset)), "this is not a notebook: %v", err)
	}
	for _, c := range book.Cells {
		if c.Type != "code" {
			continue
		}
		code, usesShell := part{kind: cell}, false
		wholly := strings.HasPrefix(c.Source.text, "%%") && !strings.HasPrefix(c.Source.text, "%%time\n")
		for text := range strings.Lines(c.Source.text) {
			if text = strings.TrimRight(text, "\r\n"); wholly || magic().MatchString(text) {
				usesShell = true
				if timed := timingOnly().FindString(text); timed != "" && !wholly {
					text = text[len(timed):]
				} else if text = text[:len(text)-len(strings.TrimLeft(text, " \t"))] + "pass"; wholly {
					text = ""
				}
			}
			code.lines = append(code.lines, Line{Text: text, Number: lineAt(c.Source.ends[len(code.lines)])})
		}
		// What pip or a timer printed is no claim about Redis.
		if code.saved = savedClaims(c.Outputs, lineAt); usesShell && strings.Contains(c.Source.text, "install ") {
			code.saved = nil
		}
		for i := range code.saved {
			if usesShell && (!code.saved[i].OfValue || wholly) {
				code.saved[i].Unrunnable = "the cell has a shell command or a magic, which is not run"
			}
		}
		pieces = append(pieces, piece{cmp.Or(book.Metadata.Kernel.Language, Python), []part{code}})
	}
	return pieces, nil
}

func savedClaims(outputs []output, lineAt func(int) int) (claims []Claim) {
	stdout := -1
	for _, o := range outputs {
		c, stored := Claim{Certainty: Saved}, o.Text
		switch {
		case o.Type == "execute_result":
			stored, c.OfValue = o.Data.Plain, true
		case o.Type == "error":
			stored, c.Raises = storedText{text: o.ErrorName.text + ": " + o.ErrorValue, ends: o.ErrorName.ends}, true
		case o.Type != "stream" || o.Stream != "stdout":
			continue
		}
		if strings.TrimSpace(stored.text) == "" || len(stored.ends) == 0 {
			continue
		}
		c.Line, c.Stated, c.place = lineAt(stored.ends[0]), []string{ansi.Strip(stored.text)}, place{stored: stored}
		if o.Type == "stream" && stdout >= 0 { // Jupyter cuts a stream wherever it pauses
			claims[stdout].Stated[0] += c.Stated[0]
			claims[stdout].place = place{}
			continue
		} else if o.Type == "stream" {
			stdout = len(claims)
		}
		claims = append(claims, c)
	}
	for i := range claims {
		claims[i].Stated = strings.Split(strings.TrimRight(claims[i].Stated[0], "\n"), "\n")
		claims[i].Sure = len(claims[i].Stated)
	}
	return claims
}
