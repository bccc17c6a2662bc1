// This file has the shop's routes. Your work goes in app.go.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/redis/go-redis/v9"
)

func main() {
	options, err := redis.ParseURL(os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	rdb := redis.NewClient(options)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := route(w, r, rdb); err != nil {
			log.Print(err)
			http.Error(w, "something went wrong", http.StatusInternalServerError)
		}
	})))
}

func route(w http.ResponseWriter, r *http.Request, rdb *redis.Client) error {
	ctx, id := r.Context(), ""
	if sent, err := r.Cookie("sid"); err == nil {
		id = sent.Value
	}
	session, err := load(ctx, rdb, id)
	if err != nil {
		return err
	}
	switch action := r.Method + " " + r.URL.Path; {
	case action == "GET /" && len(session) == 0:
		id, err = create(ctx, rdb)
		w.Header().Set("Set-Cookie", cookie(id))
	case action == "GET /":
	case action == "POST /login" && len(session) > 0 && r.FormValue("password") == "secret":
		id, err = logIn(ctx, rdb, id, r.FormValue("user"))
		w.Header().Set("Set-Cookie", cookie(id))
	case session["user"] == "":
		w.WriteHeader(http.StatusUnauthorized)
	case action == "GET /me":
		fmt.Fprintln(w, session["items"], "items")
	case action == "POST /cart":
		err = addItem(ctx, rdb, id, session)
	case action == "POST /logout":
		err = logOut(ctx, rdb, id)
		w.Header().Set("Set-Cookie", "sid=; Path=/; Max-Age=0")
	default:
		w.WriteHeader(http.StatusNotFound)
	}
	return err
}
