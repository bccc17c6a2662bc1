package gateway

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// tokens are what the identity provider grants, and the vault holds.
type tokens struct {
	User    string `json:"user"`
	Access  string `json:"access"`
	Refresh string `json:"refresh"`
	// RenewAt is halfway through the access token's life, so that one is never
	// sent off with a moment left.
	RenewAt time.Time `json:"renew_at"`
}

// String keeps the secrets out of logs.
func (t tokens) String() string { return "<tokens>" }

// MarshalBinary is how go-redis stores the value.
func (t tokens) MarshalBinary() ([]byte, error) { return json.Marshal(t) }

// signingKey makes access tokens that can be checked without asking anyone.
// That is their point, and the reason why none can be called back.
type signingKey []byte

func (k signingKey) sign(user string, expires time.Time) string {
	claims := fmt.Sprintf("%d.%s", expires.UnixMicro(), user)
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(claims))
	return fmt.Sprintf("%x.%s", mac.Sum(nil), claims)
}

func (k signingKey) verify(token string, now time.Time) (user string, ok bool) {
	_, claims, _ := strings.Cut(token, ".")
	deadline, user, _ := strings.Cut(claims, ".")
	micros, err := strconv.ParseInt(deadline, 10, 64)
	expires := time.UnixMicro(micros)
	return user, err == nil && hmac.Equal([]byte(token), []byte(k.sign(user, expires))) && now.Before(expires)
}

// errGrantRefused is the provider's final no, as opposed to its being down.
var errGrantRefused = errors.New("the identity provider refused the grant")

// providerClient is the session service's line to the identity provider.
type providerClient struct {
	client   *http.Client
	tokenURL string
}

func (p providerClient) redeem(ctx context.Context, code string) (tokens, error) {
	return p.request(ctx, url.Values{"code": {code}})
}

func (p providerClient) refresh(ctx context.Context, old tokens) (tokens, error) {
	return p.request(ctx, url.Values{"refresh_token": {old.Refresh}})
}

func (p providerClient) request(ctx context.Context, grant url.Values) (tokens, error) {
	var granted tokens
	status, err := post(ctx, p.client, p.tokenURL, grant, "", &granted)
	if status == http.StatusBadRequest {
		err = errGrantRefused
	}
	return granted, err
}
