package schedule

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Shard is one of several parts of a run. The zero value is the whole.
type Shard struct {
	// Index counts from 1.
	Index, Count int
}

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	var s Shard
	s.Index, _ = strconv.Atoi(index)
	s.Count, _ = strconv.Atoi(count)
	if s.Index < 1 || s.Index > s.Count {
		return Shard{}, fmt.Errorf("%q is not a shard such as 2/4, which counts from 1", text)
	}
	return s, nil
}

// holds depends on the name alone, so a case stays in its shard when others come and go.
func (s Shard) holds(name string) bool {
	if s.Count <= 1 {
		return true
	}
	sum := sha256.Sum256([]byte(filepath.ToSlash(filepath.Clean(name))))
	return int(binary.BigEndian.Uint32(sum[:])>>1)%s.Count == s.Index-1
}

// A Selection is the part of a run to do. The zero value is the whole.
type Selection struct {
	Filter *regexp.Regexp
	Shard  Shard
}

// Keeps reports whether the filter and the shard keep a case.
func (s Selection) Keeps(name string) bool {
	return s.Shard.holds(name) && (s.Filter == nil || s.Filter.MatchString(filepath.ToSlash(name)))
}

// Partial reports whether some cases may be left out.
func (s Selection) Partial() bool { return s.Filter != nil || s.Shard.Count > 1 }
