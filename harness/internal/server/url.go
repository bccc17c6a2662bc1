package server

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// errBadURL never quotes the URL: in one that cannot be read, any part may be the password.
var errBadURL = errors.New("the server's URL should read redis://[[USER]:PASSWORD@]HOST[:PORT] or rediss://…, " +
	"with any of / ? # % in the password percent-encoded")

// An endpoint is how to reach, and log in to, a server given by URL.
type endpoint struct {
	// url has the credentials; display does not.
	url, display string
	options      *redis.Options
}

func parseURL(spec string) (endpoint, error) {
	parsed, err := url.Parse(spec)
	if err != nil || parsed.Scheme != "redis" && parsed.Scheme != "rediss" || parsed.Host == "" ||
		strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
		return endpoint{}, errBadURL
	}
	if _, hasPassword := parsed.User.Password(); parsed.User != nil && !hasPassword {
		parsed.User = url.UserPassword("", parsed.User.Username()) // as redis-cli reads it
	}
	options, err := redis.ParseURL(parsed.String())
	if err != nil {
		return endpoint{}, errBadURL
	}
	// Every database must be empty, so all work starts on 0, as on any other server.
	query := parsed.Query()
	query.Del("db")
	parsed.Path, parsed.RawQuery = "", query.Encode()
	return endpoint{url: parsed.String(), display: parsed.Scheme + "://" + options.Addr, options: options}, nil
}

// through returns the endpoint as it is reached through a relay, with the same login.
func (e endpoint) through(address string) (endpoint, error) {
	parsed, err := url.Parse(e.url)
	if err != nil {
		return endpoint{}, errBadURL
	}
	query := parsed.Query()
	query.Del("skip_verify")
	parsed.Scheme, parsed.Host, parsed.RawQuery = "redis", address, query.Encode()
	return parseURL(parsed.String())
}

func (e endpoint) logsIn() bool { return e.options.Username != "" || e.options.Password != "" }

// dial connects and logs in. The id is the connection's own, or empty if the
// server does not tell.
func (e endpoint) dial(ctx context.Context) (conn net.Conn, id string, err error) {
	ctx, cancel := context.WithTimeout(ctx, controlTimeout)
	defer cancel()
	if e.options.TLSConfig != nil {
		conn, err = (&tls.Dialer{Config: e.options.TLSConfig}).DialContext(ctx, "tcp", e.options.Addr)
	} else {
		conn, err = dialer("tcp", e.options.Addr)(ctx)
	}
	if err != nil {
		return nil, "", err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
	id, err = e.greet(conn)
	if !stop() {
		err = fmt.Errorf("no answer: %w", ctx.Err())
	}
	if err != nil {
		_ = conn.Close()
		return nil, "", err
	}
	return conn, id, nil
}

func (e endpoint) greet(conn net.Conn) (id string, err error) {
	replies := bufio.NewReader(conn)
	ask := func(args ...string) (string, error) {
		if _, err := conn.Write(reply.AppendCommand(nil, args)); err != nil {
			return "", err
		}
		line, err := replies.ReadSlice('\n')
		if err != nil || !strings.ContainsRune("+-:", rune(line[0])) {
			return "", errors.New("what answers there does not speak the Redis protocol (for TLS, write rediss://)")
		}
		return strings.TrimSpace(string(line)), nil
	}
	if user, password := e.options.Username, e.options.Password; e.logsIn() {
		login := []string{"AUTH", user, password}
		if user == "" {
			login = []string{"AUTH", password}
		}
		answer, err := ask(login...)
		if err != nil {
			return "", err
		}
		if answer != "+OK" {
			// The rest of an "unknown command" error quotes the arguments.
			answer, _, _ = strings.Cut(answer[1:], ", with args")
			return "", fmt.Errorf("the login was refused: %s", answer)
		}
	}
	answer, err := ask("CLIENT", "ID")
	if strings.HasPrefix(answer, "-NOAUTH") {
		return "", errors.New("it wants a password: write redis://:PASSWORD@HOST")
	}
	if id, ok := strings.CutPrefix(answer, ":"); ok {
		return id, nil
	}
	return "", err
}

// redact hides the password, both as it is and as the URL spells it.
func (e endpoint) redact(text string) string {
	if e.options.Password == "" {
		return text
	}
	escaped := strings.TrimPrefix(url.UserPassword("", e.options.Password).String(), ":")
	return strings.NewReplacer(escaped, "xxxxx", e.options.Password, "xxxxx").Replace(text)
}
