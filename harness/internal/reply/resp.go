package reply

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// MaxSize is the most memory that one reply may take.
const MaxSize = 128 << 20

// itemSize is what a Value costs beyond its text.
const itemSize = 48

// ErrTooLarge is returned for a reply past MaxSize or MaxDepth.
var ErrTooLarge = fmt.Errorf("the reply is past the limit of %d MiB or %d levels", MaxSize>>20, MaxDepth)

// AppendCommand appends a command in RESP.
func AppendCommand(wire []byte, args []string) []byte {
	wire = append(strconv.AppendInt(append(wire, '*'), int64(len(args)), 10), "\r\n"...)
	for _, arg := range args {
		wire = append(strconv.AppendInt(append(wire, '$'), int64(len(arg)), 10), "\r\n"...)
		wire = append(append(wire, arg...), "\r\n"...)
	}
	return wire
}

// AppendValue appends a reply in RESP.
func AppendValue(wire []byte, v Value, resp3 bool) []byte {
	if v.Kind == Nil && resp3 {
		return append(wire, "_\r\n"...)
	}
	const markers = "$+-:$,#(=*~%>" // by Kind
	wire = append(wire, markers[v.Kind])
	switch v.Kind {
	case Nil:
		return append(wire, "-1\r\n"...)
	case Bulk:
		return fmt.Appendf(wire, "%d\r\n%s\r\n", len(v.Text), v.Text)
	case Verbatim:
		return fmt.Appendf(wire, "%d\r\ntxt:%s\r\n", len("txt:")+len(v.Text), v.Text)
	case Bool:
		return fmt.Appendf(wire, "%.1s\r\n", v.Text)
	case Map:
		wire = fmt.Appendf(wire, "%d\r\n", len(v.Items)/2)
	case Array, Set, Push:
		wire = fmt.Appendf(wire, "%d\r\n", len(v.Items))
	default:
		return fmt.Appendf(wire, "%s\r\n", v.Text)
	}
	for _, item := range v.Items {
		wire = AppendValue(wire, item, resp3)
	}
	return wire
}

// Read decodes one RESP2 or RESP3 frame, and returns the memory that it takes.
// Attributes are dropped.
func Read(from *bufio.Reader) (Value, int, error) {
	d := decoder{from: from, longest: MaxSize}
	return d.frame()
}

type decoder struct {
	from *bufio.Reader
	// longest is the most bytes or items that a header may announce.
	longest int
	size    int
}

func (d *decoder) frame() (Value, int, error) {
	v, err := d.value(0)
	return v, d.size, err
}

func (d *decoder) value(depth int) (Value, error) {
	line, err := d.line()
	if err != nil {
		return Value{}, err
	}
	marker, text := line[0], line[1:]
	switch marker {
	case '+':
		if string(text) == "OK" {
			return Value{Kind: Status, Text: "OK"}, nil // by far the commonest: spare the copy
		}
		return Value{Kind: Status, Text: string(text)}, nil
	case '-':
		return Value{Kind: Error, Text: string(text)}, nil
	case ':':
		return Value{Kind: Integer, Text: string(text)}, nil
	case ',':
		return Value{Kind: Double, Text: string(text)}, nil
	case '(':
		return Value{Kind: BigNumber, Text: string(text)}, nil
	case '#':
		return Value{Kind: Bool, Text: strconv.FormatBool(string(text) == "t")}, nil
	case '_':
		return Value{}, nil
	}
	length, err := strconv.Atoi(string(text))
	switch {
	case err != nil:
		return Value{}, notRESP(line)
	case length < 0:
		return Value{}, nil
	case length > d.longest || depth >= MaxDepth:
		return Value{}, ErrTooLarge
	}
	switch marker {
	case '$':
		return d.blob(Bulk, length)
	case '!':
		return d.blob(Error, length)
	case '=':
		v, err := d.blob(Verbatim, length)
		_, v.Text, _ = strings.Cut(v.Text, ":") // drop the "txt:" tag
		return v, err
	case '*':
		return d.aggregate(Array, length, depth)
	case '~':
		return d.aggregate(Set, length, depth)
	case '>':
		return d.aggregate(Push, length, depth)
	case '%':
		return d.aggregate(Map, 2*length, depth)
	case '|':
		if _, err := d.aggregate(Map, 2*length, depth); err != nil {
			return Value{}, err
		}
		return d.value(depth + 1)
	}
	return Value{}, notRESP(line)
}

func notRESP(line []byte) error { return fmt.Errorf("not a Redis reply: %.40q", line) }

func (d *decoder) spend(size int) error {
	if d.size += size; d.size > MaxSize {
		return ErrTooLarge
	}
	return nil
}

// line returns the next line, which is not empty and is valid until the next read.
func (d *decoder) line() ([]byte, error) {
	var long []byte
	for {
		line, err := d.from.ReadSlice('\n')
		if tooLarge := d.spend(len(line)); tooLarge != nil {
			return nil, tooLarge
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			long = append(long, line...)
			continue
		}
		if err != nil {
			return nil, err
		}
		if long != nil {
			line = append(long, line...)
		}
		if line = bytes.TrimSuffix(line[:len(line)-1], []byte("\r")); len(line) == 0 {
			return nil, notRESP(line)
		}
		return line, nil
	}
}

func (d *decoder) blob(kind Kind, length int) (Value, error) {
	if err := d.spend(length); err != nil {
		return Value{}, err
	}
	var text strings.Builder
	text.Grow(length)
	for text.Len() < length {
		chunk, err := d.from.Peek(min(length-text.Len(), d.from.Size()))
		if err != nil {
			return Value{}, err
		}
		text.Write(chunk)
		_, _ = d.from.Discard(len(chunk)) // cannot fail: the bytes are buffered
	}
	end, err := d.from.Peek(len("\r\n"))
	if err != nil {
		return Value{}, errors.Join(err, io.ErrUnexpectedEOF)
	}
	if string(end) != "\r\n" {
		return Value{}, notRESP(end)
	}
	_, _ = d.from.Discard(len(end))
	return Value{Kind: kind, Text: text.String()}, nil
}

func (d *decoder) aggregate(kind Kind, length, depth int) (Value, error) {
	if err := d.spend(length * itemSize); err != nil || length == 0 {
		return Value{Kind: kind}, err
	}
	items := make([]Value, length)
	for i := range items {
		var err error
		if items[i], err = d.value(depth + 1); err != nil {
			return Value{}, err
		}
	}
	return Value{Kind: kind, Items: items}, nil
}
