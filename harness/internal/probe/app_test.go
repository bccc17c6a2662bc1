package probe

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// The test binary doubles as the app, with the traits that this variable lists.
const traitsVariable = "PROBE_TEST_APP"

func TestMain(m *testing.M) {
	if traits, isApp := os.LookupEnv(traitsVariable); isApp {
		fmt.Fprintln(os.Stderr, serveApp(strings.Fields(traits)))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

const idle = 30 * time.Minute

// app is sound, but for its traits. A session is a user's name, or "-" for a visitor.
type app struct {
	traits []string
	rdb    *redis.Client
	// cache holds a user, and ends a time, by session id.
	cache, ends sync.Map
	// salt is part of every key, and may be this process's own.
	salt string
}

func (a *app) is(trait string) bool { return slices.Contains(a.traits, trait) }

func serveApp(traits []string) error {
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if a := (&app{traits: traits}); err == nil && !a.is("broken") {
		if a.is("one-connection") {
			options.PoolSize = 1
		}
		if a.is("database-3") {
			options.DB = 3
		}
		if a.is("own-secret") {
			a.salt = rand.Text()
		}
		a.rdb = redis.NewClient(options)
		a.rdb.Set(context.Background(), "user:ann", "secret", 0)
		if a.is("subscribes") {
			if _, err := a.rdb.Subscribe(context.Background(), "news").Receive(context.Background()); err != nil {
				return err
			}
		}
		return http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), a)
	}
	return errors.New("no settings")
}

func (a *app) key(id string) string {
	if a.is("hashed") || a.is("own-secret") {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(a.salt+id)))
	}
	return "session:" + id
}

func (a *app) load(ctx context.Context, id string) string {
	if user, cached := a.cache.Load(id); cached {
		return user.(string)
	}
	switch {
	case a.is("capped") && a.rdb.Exists(ctx, "cap:"+id).Val() == 0:
		return ""
	case a.is("one-hash"):
		return strings.Join(a.rdb.HGetEXWithArgs(ctx, "sessions", &redis.HGetEXOptions{ExpirationType: redis.HGetEXExpirationEX, ExpirationVal: 1800}, id).Val(), "")
	case a.is("no-slide"), a.is("no-ttl"):
	case a.is("fixed-end"):
		if end, known := a.ends.Load(id); known {
			a.rdb.Expire(ctx, a.key(id), time.Until(end.(time.Time))+time.Second)
		}
	case a.is("slides-late"):
		if a.rdb.TTL(ctx, a.key(id)).Val() < idle/2 {
			a.rdb.Expire(ctx, a.key(id), idle)
		}
	default:
		a.rdb.Expire(ctx, a.key(id), idle)
	}
	return a.rdb.Get(ctx, a.key(id)).Val()
}

func (a *app) create(ctx context.Context, w http.ResponseWriter, id, user string) {
	switch {
	case id != "":
	case a.is("short-id"):
		id = rand.Text()[:10]
	case a.is("one-id"):
		id = strings.Repeat(user, 10)
	case a.is("counted-id"):
		id = fmt.Sprintf("%032d", a.rdb.Incr(ctx, "session:next").Val())
	default:
		id = rand.Text()
	}
	if a.ends.Store(id, time.Now().Add(idle)); a.is("cached") || a.is("in-memory") {
		a.cache.Store(id, user)
	}
	switch {
	case a.is("in-memory"):
	case a.is("one-hash"):
		a.rdb.HSetEXWithArgs(ctx, "sessions", &redis.HSetEXOptions{ExpirationType: redis.HSetEXExpirationEX, ExpirationVal: 1800}, id, user)
	case a.is("no-ttl"):
		a.rdb.Set(ctx, a.key(id), user, 0)
	case a.is("date-for-ttl"):
		a.rdb.Do(ctx, "SET", a.key(id), user, "EX", time.Now().Unix())
	case a.is("two-steps"):
		a.rdb.Set(ctx, a.key(id), user, 0)
		a.rdb.Expire(ctx, a.key(id), idle)
	default:
		a.rdb.Set(ctx, a.key(id), user, idle)
	}
	if a.is("capped") {
		a.rdb.Set(ctx, "cap:"+id, "x", 45*time.Minute)
	}
	if a.is("lasting-part") {
		a.rdb.Set(ctx, "profile:"+id, "x", 0)
	}
	cookie := &http.Cookie{Name: "sid", Value: id, HttpOnly: !a.is("readable"), Secure: true, SameSite: http.SameSiteLaxMode}
	if a.is("no-same-site") {
		cookie.SameSite = 0
	}
	http.SetCookie(w, cookie)
}

func (a *app) end(ctx context.Context, id string) {
	a.cache.Delete(id)
	a.rdb.Del(ctx, a.key(id))
	a.rdb.HDel(ctx, "sessions", id)
}

func (a *app) write(ctx context.Context, id, user string) {
	switch {
	case a.is("one-hash"), a.is("no-ttl"):
	case a.is("blind-write"), a.is("locks"):
		a.rdb.Set(ctx, a.key(id), user, idle)
	case a.is("late-write"):
		time.AfterFunc(5*time.Millisecond, func() { a.rdb.Set(context.Background(), a.key(id), user, idle) })
	case a.is("write-drops-ttl"):
		a.rdb.SetArgs(ctx, a.key(id), user, redis.SetArgs{Mode: "XX"})
	default:
		a.rdb.SetXX(ctx, a.key(id), user, redis.KeepTTL)
	}
}

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, id := r.Context(), ""
	if cookie, err := r.Cookie("sid"); err == nil {
		id = cookie.Value
	}
	if a.is("locks") && id != "" {
		for !a.rdb.SetNX(ctx, "lock:"+id, 1, time.Minute).Val() && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		defer a.rdb.Del(ctx, "lock:"+id)
	}
	user, token := a.load(ctx, id), "a+b&"+id
	if a.is("csrf") && r.Method == http.MethodPost && r.FormValue("csrf") != token && r.Header.Get("X-Token") != token {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	switch signedIn := user == "ann"; r.URL.Path {
	case "/":
		if http.SetCookie(w, &http.Cookie{Name: "theme", Value: "dark"}); user == "" && !a.is("adopts") && !a.is("one-id") && !a.is("lazy") {
			a.create(ctx, w, "", "-")
		}
	case "/form":
		fmt.Fprintf(w, `<input name="csrf" value="%s">`, strings.ReplaceAll(token, "&", "&amp;"))
	case "/login":
		a.logIn(w, r, id)
	case "/logout":
		if http.SetCookie(w, &http.Cookie{Name: "sid", MaxAge: -1}); !a.is("cookie-only") {
			a.end(ctx, id)
		}
	case "/me", "/cart":
		if user == "" && r.Method == http.MethodPost && a.is("lazy") {
			a.create(ctx, w, "", "-")
		} else if !signedIn {
			http.Redirect(w, r, "/", http.StatusFound)
		} else if r.Method == http.MethodPost {
			a.write(ctx, id, user)
		}
	case "/crash":
		fmt.Fprintln(os.Stderr, "out of tea")
		os.Exit(3)
	default:
		http.NotFound(w, r)
	}
}

func (a *app) logIn(w http.ResponseWriter, r *http.Request, id string) {
	ctx := r.Context()
	// None of these keys holds the session.
	a.rdb.Incr(ctx, "session:logins")
	a.rdb.Set(ctx, "audit:"+rand.Text(), "login", 0)
	tries := a.rdb.Incr(ctx, "tries").Val()
	if a.rdb.Expire(ctx, "tries", time.Minute); tries > 3 || r.FormValue("password") != a.rdb.Get(ctx, "user:ann").Val() {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if kept := a.is("keeps-id") && a.load(ctx, id) != "" || a.is("adopts"); !kept {
		a.end(ctx, id)
		id = ""
	}
	a.create(ctx, w, id, "ann")
	http.Redirect(w, r, "/missing", http.StatusSeeOther)
}
