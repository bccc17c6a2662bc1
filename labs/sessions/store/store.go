// Package store keeps web sessions in Redis, one hash each. It depends on
// go-redis alone, and is meant to be copied.
//
// Every operation is one atomic step on the server. None can leave a session
// without a deadline, and none brings an ended session back.
package store

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// ErrNoSession is the answer for an id that is unknown, expired, rotated away
// or logged out. The cases are not told apart: all mean "sign in again".
var ErrNoSession = errors.New("no such session")

// The store's own fields start with an underscore, which keeps Update off them.
const (
	reserved     = "_"
	createdField = "_created"
	flagPrefix   = "_flag:"
)

const idBytes = 16

// Options configure a Store.
type Options struct {
	// Prefix goes before the id in a key. The default is "session:". On Redis
	// Cluster it needs a hash tag, as Rotate touches two keys.
	Prefix string
	// Idle is how long a session lives after its last Touch.
	Idle time.Duration
	// MaxAge ends a session this long after Create, however active. 0 is no limit.
	MaxAge time.Duration
}

// Session is what Touch reads.
type Session struct {
	Data map[string]string
	// Flags are the short-lived fields that Grant has set, and that have not run out.
	Flags   map[string]string
	Created time.Time
}

// Store is safe for concurrent use.
type Store struct {
	client redis.Cmdable
	opts   Options
}

// New returns a store. Turn the client's retries off, or a lost reply can run
// Rotate twice, and the second run signs the user out. That is MaxRetries: -1,
// but for a cluster client MaxRedirects: -1, which also leaves a MOVED or ASK
// reply to the caller: the command has not run then, so it is safe to repeat.
func New(client redis.Cmdable, opts Options) (*Store, error) {
	if opts.Idle < time.Millisecond || opts.MaxAge != 0 && opts.MaxAge < time.Millisecond {
		return nil, errors.New("session store: Idle, and MaxAge if set, must be at least a millisecond")
	}
	if opts.Prefix == "" {
		opts.Prefix = "session:"
	}
	return &Store{client, opts}, nil
}

// NewID returns 128 bits from the operating system's generator, fit for a cookie.
func NewID() string {
	var id [idBytes]byte
	_, _ = rand.Read(id[:]) // it never fails: it ends the program instead
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// Key is the Redis key of a session.
func (s *Store) Key(id string) string { return s.opts.Prefix + id }

// Create starts a session, and returns its id.
func (s *Store) Create(ctx context.Context, data map[string]string) (id string, err error) {
	fields, err := pairs(data)
	if err != nil {
		return "", err
	}
	life := s.opts.Idle
	if s.opts.MaxAge > 0 {
		life = min(life, s.opts.MaxAge)
	}
	id = NewID()
	if err := s.run(ctx, createScript, []string{id}, append([]any{life.Milliseconds()}, fields...)...).Err(); err != nil {
		return "", err
	}
	return id, nil
}

// Touch reads a session and restarts its idle countdown. Call it on each request.
func (s *Store) Touch(ctx context.Context, id string) (Session, error) {
	fields, err := s.run(ctx, touchScript, []string{id}, s.opts.Idle.Milliseconds(), s.opts.MaxAge.Milliseconds()).StringSlice()
	if err != nil {
		return Session{}, err
	}
	session := Session{Data: map[string]string{}, Flags: map[string]string{}}
	for i := 0; i < len(fields); i += 2 {
		name, value := fields[i], fields[i+1]
		if flag, ok := strings.CutPrefix(name, flagPrefix); ok {
			session.Flags[flag] = value
		} else if name == createdField {
			ms, _ := strconv.ParseInt(value, 10, 64) // the script has read it as a number
			session.Created = time.UnixMilli(ms)
		} else {
			session.Data[name] = value
		}
	}
	return session, nil
}

// Update writes the given fields, and leaves the others and the deadline alone.
func (s *Store) Update(ctx context.Context, id string, data map[string]string) error {
	fields, err := pairs(data)
	if err != nil {
		return err
	}
	return s.run(ctx, updateScript, []string{id}, fields...).Err()
}

// Rotate moves a session to a new id, deadline and all, and writes data to it
// in the same step. Use it to sign a user in or change their rights: the old id
// never holds the new data.
func (s *Store) Rotate(ctx context.Context, id string, data map[string]string) (newID string, err error) {
	fields, err := pairs(data)
	if err != nil {
		return "", err
	}
	newID = NewID()
	if err := s.run(ctx, rotateScript, []string{id, newID}, fields...).Err(); err != nil {
		return "", err
	}
	return newID, nil
}

// Grant sets a flag, such as "sudo", that ends by itself after life. Granting
// it again restarts its timer. It needs Redis 7.4 or Valkey 9.
func (s *Store) Grant(ctx context.Context, id, flag, value string, life time.Duration) error {
	if life < time.Millisecond {
		return errors.New("session store: a flag must live at least a millisecond")
	}
	return s.run(ctx, grantScript, []string{id}, flagPrefix+flag, value, life.Milliseconds()).Err()
}

// Logout ends a session at once. Ending one that has already ended is no error.
func (s *Store) Logout(ctx context.Context, id string) error {
	if !wellFormed(id) {
		return nil
	}
	return s.client.Unlink(ctx, s.Key(id)).Err()
}

// run runs a script on the keys of the ids. A script's nil is ErrNoSession.
func (s *Store) run(ctx context.Context, script *redis.Script, ids []string, args ...any) *redis.Cmd {
	keys := make([]string, len(ids))
	for i, id := range ids {
		if !wellFormed(id) {
			return redis.NewCmdResult(nil, ErrNoSession)
		}
		keys[i] = s.Key(id)
	}
	reply, err := script.Run(ctx, s.client, keys, args...).Result()
	if errors.Is(err, redis.Nil) {
		err = ErrNoSession
	}
	return redis.NewCmdResult(reply, err)
}

// wellFormed keeps a made-up cookie from naming some other key under the prefix.
func wellFormed(id string) bool {
	if len(id) != base64.RawURLEncoding.EncodedLen(idBytes) {
		return false
	}
	_, err := base64.RawURLEncoding.DecodeString(id)
	return err == nil
}

func pairs(data map[string]string) ([]any, error) {
	fields := make([]any, 0, 2*len(data))
	for name, value := range data {
		if strings.HasPrefix(name, reserved) {
			return nil, fmt.Errorf("session store: field %q starts with %q, which is reserved", name, reserved)
		}
		fields = append(fields, name, value)
	}
	return fields, nil
}
