package gateway

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
)

// door is the only address that browsers call. It swaps their cookie for a
// token, and lets nothing through without one.
type door struct {
	client           *http.Client
	service, backend *url.URL
	cache            verdictCache

	// The steps that a bug can replace.
	forward     func(w http.ResponseWriter, r *http.Request, token string)
	refuse      func(w http.ResponseWriter, r *http.Request, no verdict)
	afterLogout func(cookie string)
	beforePush  socketCheck
	onMessage   socketCheck
}

func newDoor(client *http.Client, service, backend *url.URL) *door {
	d := &door{client: client, service: service, backend: backend}
	d.forward = d.toBackend
	d.refuse = func(w http.ResponseWriter, _ *http.Request, no verdict) { writeRefusal(w, no) }
	d.afterLogout = d.cache.forget
	// What the server pushes is no sign of life: an abandoned tab receives it too.
	d.beforePush = func(ctx context.Context, cookie string) (verdict, error) { return d.ask(ctx, cookie, false) }
	d.onMessage = func(ctx context.Context, cookie string) (verdict, error) { return d.ask(ctx, cookie, true) }
	return d
}

func (d *door) routes() http.Handler {
	toService := d.proxy(d.service)
	mux := http.NewServeMux()
	mux.Handle("GET /login", toService)
	mux.Handle("GET /callback", toService)
	mux.Handle("GET /status", toService)
	mux.HandleFunc("POST /logout", func(w http.ResponseWriter, r *http.Request) {
		logout := d.proxy(d.service)
		// Between the session's end and the browser's hearing of it.
		logout.ModifyResponse = func(*http.Response) error {
			d.afterLogout(cookieValue(r, CookieName))
			return nil
		}
		logout.ServeHTTP(w, r)
	})
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		if token, ok := d.admit(w, r); ok {
			d.forward(w, r, token)
		}
	})
	mux.HandleFunc("GET /feed", d.serveSocket)
	return mux
}

// admit returns the token for a request, or answers the request itself.
func (d *door) admit(w http.ResponseWriter, r *http.Request) (token string, ok bool) {
	cookie := cookieValue(r, CookieName)
	answer, err := d.cache.get(cookie, func() (verdict, error) { return d.ask(r.Context(), cookie, true) })
	if err != nil {
		writeUnavailable(w)
		return "", false
	}
	setJudgedAt(w, answer.At)
	if answer.Refused != "" {
		d.refuse(w, r, answer)
		return "", false
	}
	if answer.Renewed > 0 {
		setCookie(w, CookieName, cookie, answer.Renewed)
	}
	return answer.Token, true
}

func (d *door) ask(ctx context.Context, cookie string, isActivity bool) (verdict, error) {
	var answer verdict
	form := url.Values{"activity": {strconv.FormatBool(isActivity)}}
	_, err := post(ctx, d.client, d.service.JoinPath("verify").String(), form, cookie, &answer)
	return answer, err
}

func (d *door) toBackend(w http.ResponseWriter, r *http.Request, token string) {
	r = r.Clone(r.Context())
	r.Header.Del("Cookie")
	r.Header.Set("Authorization", "Bearer "+token)
	d.proxy(d.backend).ServeHTTP(w, r)
}

func (d *door) proxy(to *url.URL) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(to) },
		Transport:    d.client.Transport,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { writeUnavailable(w) },
	}
}
