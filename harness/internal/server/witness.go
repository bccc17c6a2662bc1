package server

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // it names keys, and is the one hash that scripts have
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net"
	"strconv"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// A witness follows a borrowed server's MONITOR feed, to tell the keys that a
// loan wrote from those of anyone else. Any argument of a command that writes
// counts as the name of a key, in every database: a command such as MOVE or
// SORT … STORE then needs no rule of its own.
type witness struct {
	conn net.Conn
	// token is what a connection of ours echoes, to show its address in the feed.
	token   string
	writers writers
	// ended is closed when the feed is.
	ended chan struct{}

	mu           sync.Mutex
	waiting      []chan struct{}
	addresses    map[string]string // ours, each with the label of its connection
	ours, theirs map[digest]bool
	// intrusion is the first write by someone else.
	intrusion error
}

// A digest stands for an argument, which may be a large value.
type digest [sha1.Size]byte

func digestOf(name string) digest { return sha1.Sum([]byte(name)) } //nolint:gosec // see the import

var errFeedLost = errors.New("its MONITOR feed was lost, so rehearse cannot tell its own keys from others'")

// newWitness takes over conn.
func newWitness(ctx context.Context, conn net.Conn, writers writers) (*witness, error) {
	feed := bufio.NewReader(conn)
	if err := exchange(ctx, conn, feed, "MONITOR"); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("rehearse needs MONITOR to tell its own keys from others': %w", err)
	}
	w := &witness{
		conn: conn, token: "rehearse-" + rand.Text(), writers: writers, ended: make(chan struct{}),
		addresses: map[string]string{}, ours: map[digest]bool{}, theirs: map[digest]bool{},
	}
	go w.follow(feed)
	return w, nil
}

// exchange sends one command, and turns a refusal into an error.
func exchange(ctx context.Context, conn net.Conn, replies *bufio.Reader, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := conn.Write(reply.AppendCommand(nil, args)); err != nil {
		return err
	}
	answer, _, err := reply.Read(replies)
	if err == nil && answer.Kind == reply.Error {
		return errors.New(answer.Text)
	}
	return err
}

func (w *witness) follow(feed *bufio.Reader) {
	defer close(w.ended)
	// caller sent the latest command. Those of a script follow the call of it.
	var caller string
	for {
		line, err := feed.ReadString('\n')
		if err != nil {
			return
		}
		w.mu.Lock()
		if source, args := parseFeed(line); len(args) > 0 && source != "" { // a module's own calls have none, and the command that caused them follows
			if source != "lua" {
				caller = source
			}
			w.note(caller, args)
		} else if len(args) == 0 && len(w.waiting) > 0 {
			close(w.waiting[0])
			w.waiting = w.waiting[1:]
		}
		w.mu.Unlock()
	}
}

// parseFeed reads a line such as: +1700000000.123456 [0 127.0.0.1:5000] "set" "k" "v".
func parseFeed(line string) (source string, args []string) {
	head, rest, found := strings.Cut(line, `] "`)
	if !found || line[0] != '+' {
		return "", nil
	}
	for rest = `"` + rest; ; {
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return head[strings.LastIndexByte(head, ' ')+1:], args
		}
		arg, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		args, rest = append(args, arg), strings.TrimPrefix(rest[len(quoted):], " ")
	}
}

func (w *witness) note(caller string, args []string) {
	// Behind a proxy, every client of a unix socket has the same address.
	if len(args) == 2 && strings.HasPrefix(args[1], w.token) && !strings.HasPrefix(caller, "unix:") {
		w.addresses[caller] = args[1]
	}
	if !w.writers.include(args) {
		return
	}
	names := w.ours
	if w.addresses[caller] == "" {
		if names = w.theirs; w.intrusion == nil {
			w.intrusion = fmt.Errorf("another client (%s) wrote to it during the run, with %s", caller, strings.ToUpper(args[0]))
		}
	}
	for _, arg := range args[1:] {
		names[digestOf(arg)] = true
	}
}

// label returns what a new connection of ours must echo.
func (w *witness) label() string { return w.token + rand.Text() }

// forget gives up the address of a connection that the server has closed, since
// another client may get it next.
func (w *witness) forget(label string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.addresses, func(_, other string) bool { return other == label })
}

// expect notes a command of ours that is on its way.
func (w *witness) expect(args []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, arg := range args[1:] {
		w.ours[digestOf(arg)] = true
	}
}

// catchUp returns once all that the server has done so far has been noted. Any
// answer shows that, and this question does not appear in a grader's MONITOR.
func (w *witness) catchUp(ctx context.Context) error {
	answered := make(chan struct{})
	w.mu.Lock()
	w.waiting = append(w.waiting, answered)
	_, _ = w.conn.Write(reply.AppendCommand(nil, []string{"SLOWLOG", "LEN"})) // a failure ends the feed too
	w.mu.Unlock()
	select {
	case <-answered:
		return nil
	case <-w.ended:
		return errFeedLost
	case <-ctx.Done():
		return ctx.Err()
	}
}

// intruder returns an error if someone else has written.
func (w *witness) intruder() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.intrusion
}

func (w *witness) owns(key string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	name := digestOf(key)
	return w.ours[name] && !w.theirs[name]
}

// owned lists the digests of all that owns would accept, as redis.sha1hex spells them.
func (w *witness) owned() (digests []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for name := range w.ours {
		if !w.theirs[name] {
			digests = append(digests, hex.EncodeToString(name[:]))
		}
	}
	return digests
}
