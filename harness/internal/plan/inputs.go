package plan

import (
	"cmp"
	"path/filepath"

	"github.com/rehearse/rehearse/harness/internal/disk"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// prepare comes before files are read.
func (o Options) prepare(inputs []string) error {
	for _, input := range inputs {
		if err := o.announce(input); err != nil {
			return err
		}
		if o.Recover {
			if err := disk.Recover(input); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o Options) announce(input string) error {
	if o.Reading == nil {
		return nil
	}
	return o.Reading(input)
}

// parse reads a page, and announces the files that it includes.
func (o Options) parse(name string, content []byte) (found *page.Page, refusal error) {
	var announcing func(from string, load transcript.Include) transcript.Include
	announcing = func(from string, load transcript.Include) transcript.Include {
		return func(included string) ([]byte, transcript.Include, error) {
			file := filepath.Join(filepath.Dir(from), filepath.FromSlash(included))
			refusal = cmp.Or(refusal, o.announce(file))
			content, nested, err := load(included)
			return content, announcing(file, nested), err
		}
	}
	found = page.Read(name, content, transcript.Options{Include: announcing(name, page.IncludeBeside(name)), BareCommands: o.BareCommands})
	return found, refusal
}
