package sample

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strconv"
)

// recordMark starts each record in a program's output.
const recordMark = "~~rehearse~"

// RecordKind says what a sample did.
type RecordKind string

// The kinds of record.
const (
	Out    RecordKind = "out"    // it printed Text
	Err    RecordKind = "err"    // it printed Text to stderr
	Begin  RecordKind = "begin"  // it reached a statement
	Value  RecordKind = "value"  // a statement had the value Text
	Raised RecordKind = "raised" // a statement raised an error, as a claim on it says
	Crash  RecordKind = "crash"  // it ended in an error
)

// A Record is one thing that a running sample told of itself.
type Record struct {
	Kind RecordKind `json:"kind"`
	// Places are those of the statement and its callers, innermost first.
	Places []int  `json:"lines"`
	Text   string `json:"text"`
	// Views are other ways to spell the one value that was printed.
	Views []string `json:"views"`
	// Offset is where it starts in the output.
	Offset int `json:"-"`
}

// Within reports whether the code between two places had a part in it.
func (r *Record) Within(from, to int) bool {
	return slices.ContainsFunc(r.Places, func(place int) bool { return place >= from && place <= to })
}

// Records reads the output of a sample's program.
func Records(output []byte) (records []Record) {
	var marked []int // the statement that the last marker announced
	for offset := 0; offset < len(output); {
		plain, rest, found := bytes.Cut(output[offset:], []byte(recordMark))
		if len(plain) > 0 {
			records = append(records, Record{Kind: Out, Places: marked, Text: string(plain), Offset: offset})
		}
		if offset += len(plain); !found {
			break
		}
		record := Record{Offset: offset}
		offset += len(recordMark)
		digits, after, _ := bytes.Cut(rest[:min(len(rest), 16)], []byte("~"))
		if place, err := strconv.Atoi(string(digits)); err == nil {
			offset += len(digits) + len("~") + len(after) - len(bytes.TrimPrefix(after, []byte("\n")))
			if marked = nil; place > 0 {
				marked = []int{place}
				records = append(records, Record{Kind: Begin, Places: marked, Offset: record.Offset})
			}
			continue
		}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(rest), jsontext.AllowInvalidUTF8(true))
		if json.UnmarshalDecode(decoder, &record) == nil {
			records, offset = append(records, record), offset+int(decoder.InputOffset())
		}
	}
	return records
}

var placeInComplaint = pattern(`(?m)(?:rehearse_sample\.go|\bmain\.\w+|\[eval\d*\]|\[stdin\]|^-|\bstdin|^sh|^bash):(?: line)? ?(\d+)| line (\d+)`)

// PlaceIn returns the first place that a runner's complaint names, or 0.
func PlaceIn(complaint string) int {
	found := placeInComplaint().FindStringSubmatch(complaint)
	if found == nil {
		return 0
	}
	place, _ := strconv.Atoi(found[1] + found[2]) // they are digits
	return place
}
