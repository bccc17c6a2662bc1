// Package browser is the user's side of the gateway: a cookie jar and a few
// things to click.
package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"

	"github.com/rehearse/rehearse/labs/lifetime/gateway"
)

// Reply is one HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
	// Problem is the body's reason, or else its error.
	Problem string
	// JudgedAt is when the gateway read its clock; zero if it did not say.
	JudgedAt time.Time
	url      string // where the redirects ended
}

// String is such as "200" or "401 idle_timeout".
func (r Reply) String() string { return strings.TrimSpace(fmt.Sprint(r.Status, " ", r.Problem)) }

// Replies prints as a list.
type Replies []Reply

func (rs Replies) String() string {
	words := make([]string, len(rs))
	for i, r := range rs {
		words[i] = r.String()
	}
	return strings.Join(words, ", ")
}

// Browser visits one gateway, from one goroutine at a time.
type Browser struct {
	// Redirects are the addresses that it has been sent on to, oldest first.
	Redirects []*url.URL

	ctx      context.Context
	must     func(error)
	site     *url.URL
	client   *http.Client
	received strings.Builder
}

// New returns a browser with no cookies. It hands network errors to must, and
// then answers with zero values, so that a story needs no error handling.
func New(ctx context.Context, site string, must func(error)) *Browser {
	b := &Browser{ctx: ctx, must: must, site: &url.URL{Scheme: "http", Host: strings.TrimPrefix(site, "http://")}}
	jar, _ := cookiejar.New(nil) // never fails
	b.client = &http.Client{Jar: jar, Transport: &http.Transport{}, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		b.Redirects = append(b.Redirects, next.URL)
		fmt.Fprintln(&b.received, next.Response.Header)
		return nil
	}}
	context.AfterFunc(ctx, b.client.CloseIdleConnections)
	return b
}

// Password is a user's credentials for Login.
func Password(user, password string) url.Values {
	return url.Values{"user": {user}, "password": {password}}
}

// Login follows a login link, such as "/login?remember=false", and fills in the
// identity provider's form if it is shown one and has credentials.
func (b *Browser) Login(link string, credentials url.Values) Reply {
	reply := b.Get(link)
	if reply.Problem == "credentials_needed" && credentials != nil {
		return b.send(http.MethodPost, reply.url, credentials, "")
	}
	return reply
}

// Get asks the front door for a path.
func (b *Browser) Get(path string) Reply {
	return b.send(http.MethodGet, b.site.String()+path, nil, "")
}

// Post is Get for something that has an effect.
func (b *Browser) Post(path string) Reply {
	return b.send(http.MethodPost, b.site.String()+path, nil, "")
}

// Orders is an ordinary API call.
func (b *Browser) Orders() Reply { return b.Get("/api/orders") }

// Status is what a page asks to know whether to show "signed in".
func (b *Browser) Status() Reply { return b.Get("/status") }

// Logout presses the button.
func (b *Browser) Logout() Reply { return b.Post("/logout") }

// Bearer calls an address with a token, as another service would.
func (b *Browser) Bearer(address, token string) Reply {
	return b.send(http.MethodGet, address, nil, token)
}

// Cookies are all that it would send to the front door.
func (b *Browser) Cookies() []*http.Cookie { return b.client.Jar.Cookies(b.site) }

// Cookie is the session cookie's value, or "".
func (b *Browser) Cookie() string {
	for _, cookie := range b.Cookies() {
		if cookie.Name == gateway.CookieName {
			return cookie.Value
		}
	}
	return ""
}

// Copy returns another browser that holds the session cookie and nothing else.
func (b *Browser) Copy() *Browser {
	other := New(b.ctx, b.site.String(), b.must)
	other.client.Jar.SetCookies(b.site, []*http.Cookie{{Name: gateway.CookieName, Value: b.Cookie(), Path: "/"}})
	return other
}

// Saw reports whether text was in any header or body that it has received.
func (b *Browser) Saw(text string) bool { return strings.Contains(b.received.String(), text) }

func (b *Browser) send(method, address string, form url.Values, token string) Reply {
	request, err := http.NewRequestWithContext(b.ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		b.must(err)
		return Reply{}
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := b.client.Do(request)
	if err != nil {
		b.must(err)
		return Reply{}
	}
	return b.read(response)
}

func (b *Browser) read(response *http.Response) Reply {
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	b.must(err)
	fmt.Fprintln(&b.received, response.Header, string(body))

	// A reply may have neither a body nor a time.
	var problem struct{ Error, Reason string }
	_ = json.Unmarshal(body, &problem)
	judgedAt, _ := time.Parse(time.RFC3339Nano, response.Header.Get(gateway.JudgedAtHeader))
	return Reply{
		Status: response.StatusCode, Header: response.Header, Body: strings.TrimSpace(string(body)),
		Problem: cmp.Or(problem.Reason, problem.Error), JudgedAt: judgedAt, url: response.Request.URL.String(),
	}
}
