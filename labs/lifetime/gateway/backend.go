package gateway

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// Backend is the application behind the front door: some orders, and a live feed.
type Backend struct {
	// URL reaches it directly, as a service that holds a token would.
	URL string

	// identify is the step that a bug can replace.
	identify func(*http.Request) (user string, ok bool)

	mu       sync.Mutex
	approved int
	watchers map[*websocket.Conn]struct{}
}

func newBackend(url string, key signingKey) *Backend {
	return &Backend{
		URL: url,
		identify: func(r *http.Request) (string, bool) {
			return key.verify(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), time.Now())
		},
		watchers: map[*websocket.Conn]struct{}{},
	}
}

// Approved counts the orders approved so far: the harm that a request can do.
func (b *Backend) Approved() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.approved
}

// Publish pushes a message to everyone who has the feed open.
func (b *Backend) Publish(ctx context.Context, message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for watcher := range b.watchers {
		_ = watcher.Write(ctx, websocket.MessageText, []byte(message)) // serveFeed drops those who have left
	}
}

func (b *Backend) routes() http.Handler {
	mux := http.NewServeMux()
	guarded := func(pattern string, serve func(w http.ResponseWriter, r *http.Request, user string)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if user, ok := b.identify(r); ok {
				serve(w, r, user)
			} else {
				writeProblem(w, http.StatusUnauthorized, "invalid_token")
			}
		})
	}
	guarded("GET /api/orders", b.serveOrders)
	guarded("POST /api/approve", b.serveApprove)
	guarded("GET /feed", b.serveFeed)
	return mux
}

func (b *Backend) serveOrders(w http.ResponseWriter, _ *http.Request, user string) {
	writeJSON(w, http.StatusOK, map[string]string{"orders_of": user})
}

func (b *Backend) serveApprove(w http.ResponseWriter, _ *http.Request, user string) {
	b.mu.Lock()
	b.approved++
	b.mu.Unlock()
	writeJSON(w, http.StatusOK, map[string]string{"approved_by": user})
}

// serveFeed adds a watcher, and answers each of its messages with "ack".
func (b *Backend) serveFeed(w http.ResponseWriter, r *http.Request, _ string) {
	// Accepting under the lock means that no later Publish can miss this watcher.
	b.mu.Lock()
	watcher, err := websocket.Accept(w, r, nil)
	if err == nil {
		b.watchers[watcher] = struct{}{}
	}
	b.mu.Unlock()
	if err != nil {
		return
	}
	for err == nil {
		if _, _, err = watcher.Read(r.Context()); err == nil {
			err = watcher.Write(r.Context(), websocket.MessageText, []byte("ack"))
		}
	}
	_ = watcher.CloseNow()
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.watchers, watcher)
}
