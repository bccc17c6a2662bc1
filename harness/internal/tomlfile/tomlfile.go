// Package tomlfile decodes the TOML files that people write by hand, with
// errors that name the file and line.
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rehearse/rehearse/harness/internal/suggest"
)

// Decode fills the struct that into points to. An unknown key is an error.
func Decode(name string, data []byte, into any) error {
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop))
	err := toml.NewDecoder(text).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		key := first.Key()
		message := fmt.Sprintf("%s:%d: unknown key %q", name, line, strings.Join(key, "."))
		if near := suggest.Nearest(key[len(key)-1], keysOf(reflect.TypeOf(into))); near != "" && near != key[len(key)-1] {
			message += fmt.Sprintf("; did you mean %q?", near)
		}
		return errors.New(message)
	}
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := invalid.Position()
		return fmt.Errorf("%s:%d: %s", name, line, inPlainWords(strings.TrimPrefix(invalid.Error(), "toml: ")))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

var stringForList = regexp.MustCompile(`^cannot decode TOML string into .* of type \[\]`)

// inPlainWords rewords the commonest slip, for which the decoder names Go's types.
func inPlainWords(message string) string {
	if stringForList.MatchString(message) {
		return `this takes a list, as in ["a", "b"], and not a string`
	}
	return message
}

// keysOf lists the keys that a type and the types inside it declare.
func keysOf(t reflect.Type) (keys []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	for field := range t.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); key != "" && key != "-" {
			keys = append(append(keys, key), keysOf(field.Type)...)
		}
	}
	return keys
}
