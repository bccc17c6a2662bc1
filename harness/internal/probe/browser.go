package probe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	answerLimit = 10 * time.Second
	// mostRead bounds the body that is searched for a token.
	mostRead = 8 << 20
)

// newClient makes no use of a proxy in the environment, and follows no redirect.
func newClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true}, // nor does it send anything twice
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       answerLimit,
	}
}

// A jar is a browser's cookies, by name. It sends them all, whatever their
// domain, path or Secure say: a thief would.
type jar map[string]*http.Cookie

func (j jar) take(from *http.Response) {
	for _, cookie := range from.Cookies() {
		if expired := cookie.MaxAge < 0 || cookie.MaxAge == 0 && !cookie.Expires.IsZero() && cookie.Expires.Before(time.Now()); expired {
			delete(j, cookie.Name)
		} else {
			j[cookie.Name] = cookie
		}
	}
}

func (j jar) header() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(j)) {
		if value := j[name].Value; j[name].Quoted {
			pairs = append(pairs, name+`="`+value+`"`)
		} else {
			pairs = append(pairs, name+"="+value)
		}
	}
	return strings.Join(pairs, "; ")
}

// An answer is the app's response. After a failure its status is 0.
type answer struct {
	status int
	// text is its headers and its body.
	text string
}

func (a answer) ok() bool      { return a.status/100 == 2 }
func (a answer) refused() bool { return a.status >= http.StatusBadRequest }
func (a answer) String() string {
	return strings.TrimSpace(fmt.Sprint(a.status, " ", http.StatusText(a.status)))
}

// A call is a request that is ready to go, with its tokens filled in.
type call struct {
	*request
	cookies jar
	tokens  map[string]string
}

// ask prepares a request, and completes it on the first instance.
func (p *prober) ask(cookies jar, r *request) answer {
	return p.complete(p.first, p.prepare(cookies, r))
}

// complete sends a call, and waits until Redis is quiet.
func (p *prober) complete(in *instance, c call) answer {
	a := p.send(in, c)
	p.stage.settle()
	return a
}

// prepare fetches the tokens that a request names.
func (p *prober) prepare(cookies jar, r *request) call {
	c := p.prepareIfAble(cookies, r)
	for name, value := range c.tokens {
		if value == "" && r != p.spec.SignedIn { // one who is signed out may get none
			p.fail(p.spec.errorAt("tokens", "the page of the token %s, which %v needs, does not give it", name, r))
		}
	}
	return c
}

// prepareIfAble leaves a token empty if its page has none.
func (p *prober) prepareIfAble(cookies jar, r *request) call {
	c := call{r, cookies, map[string]string{}}
	for _, name := range p.spec.tokensOf(r) {
		if t := p.spec.Tokens[name]; r != p.spec.Visit {
			page := p.complete(p.first, call{request: &request{Method: http.MethodGet, Path: cmp.Or(t.Path, p.spec.Visit.Path), key: "tokens"}, cookies: cookies})
			c.tokens[name] = t.find(page, cookies)
		}
	}
	return c
}

func (t *token) find(page answer, cookies jar) string {
	if cookie := cookies[t.Cookie]; cookie != nil {
		return unescaped(cookie.Value)
	}
	if t.Pattern != nil {
		if found := t.Pattern.FindStringSubmatch(page.text); found != nil {
			return html.UnescapeString(found[1])
		}
	}
	return ""
}

func unescaped(cookieValue string) string {
	value, _ := url.PathUnescape(cookieValue)
	return cmp.Or(value, cookieValue)
}

// send makes one request, and keeps the cookies that it sets. It is safe for concurrent use with different jars.
func (p *prober) send(in *instance, c call) answer {
	p.stage.tell(in, "→ "+c.String())
	a, err := p.exchange(in, c)
	if err != nil {
		select {
		case <-in.ended:
			err = errors.New(in.ending() + in.lastWords())
		case <-time.After(crashGrace):
		}
		p.fail(p.spec.errorAt(c.key, "%v got no answer: %v", c, err))
	}
	p.stage.tell(in, fmt.Sprintf("← %v (%v)", a, c))
	return a
}

// crashGrace is how long after a lost connection the app's end may be seen.
const crashGrace = 700 * time.Millisecond

func (p *prober) exchange(in *instance, c call) (answer, error) {
	body, contentType, err := c.body()
	if err != nil {
		return answer{}, err
	}
	r, err := http.NewRequestWithContext(p.ctx, c.Method, "http://"+in.address+c.fill(c.Path, url.QueryEscape), strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	for _, headers := range []map[string]string{{"Content-Type": contentType}, p.spec.Headers, c.Headers} {
		for name, value := range headers {
			if value != "" {
				r.Header.Set(name, c.fill(value, strings.Clone))
			}
		}
	}
	if cookies := strings.Trim(r.Header.Get("Cookie")+"; "+c.cookies.header(), "; "); cookies != "" {
		r.Header.Set("Cookie", cookies)
	}
	r.Host = r.Header.Get("Host")
	response, err := p.client.Do(r)
	if err != nil {
		return answer{}, errors.Unwrap(err) // the rest repeats the request
	}
	defer func() { _ = response.Body.Close() }() // only read
	c.cookies.take(response)
	var text strings.Builder
	_ = response.Header.Write(&text) // a Builder takes everything
	_, err = io.Copy(&text, io.LimitReader(response.Body, mostRead))
	return answer{response.StatusCode, text.String()}, err
}

// fill puts the tokens in text, each spelt as its place needs.
func (c call) fill(text string, spell func(string) string) string {
	var pairs []string
	for name, value := range c.tokens {
		pairs = append(pairs, "{"+name+"}", spell(value))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (c call) body() (body, contentType string, err error) {
	switch {
	case c.JSON != nil:
		encoded, err := json.Marshal(c.JSON)
		return c.fill(string(encoded), func(value string) string {
			quoted, _ := json.Marshal(value)
			return string(quoted[1 : len(quoted)-1])
		}), "application/json", err
	case c.Form != nil:
		form := url.Values{}
		for name, value := range c.Form {
			items, isList := value.([]any)
			if !isList {
				items = []any{value}
			}
			for _, item := range items {
				form.Add(name, c.fill(fmt.Sprint(item), strings.Clone))
			}
		}
		return form.Encode(), "application/x-www-form-urlencoded", nil
	}
	return "", "", nil
}
