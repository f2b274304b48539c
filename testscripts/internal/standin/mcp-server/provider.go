package main

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"sync"
)

// provider is an OAuth provider whose one user agrees to every login. It has discovery,
// dynamic registration, and the authorization code grant with PKCE.
type provider struct {
	url, token string

	mu     sync.Mutex       // protects grants
	grants map[string]grant // by code, until that is used
}

// grant is what a client must repeat to exchange its code for the token.
type grant struct{ redirectURI, challenge string }

func newProvider(url string) *provider {
	return &provider{url: url, token: rand.Text(), grants: map[string]grant{}}
}

const resourcePath = "/.well-known/oauth-protected-resource/mcp"

func (p *provider) addRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET "+resourcePath, func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, `{"resource": "%[1]s/mcp", "authorization_servers": ["%[1]s"]}`, p.url)
	})
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, `{"issuer": "%[1]s", "registration_endpoint": "%[1]s/register",
			"authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token",
			"response_types_supported": ["code"], "grant_types_supported": ["authorization_code"],
			"code_challenge_methods_supported": ["S256"], "token_endpoint_auth_methods_supported": ["none"]}`, p.url)
	})
	mux.HandleFunc("POST /register", register)
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.exchange)
}

func register(w http.ResponseWriter, r *http.Request) {
	var client struct {
		RedirectURIs json.RawMessage `json:"redirect_uris"`
	}
	if err := json.NewDecoder(r.Body).Decode(&client); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply(w, http.StatusCreated, `{"client_id": "client", "token_endpoint_auth_method": "none", "redirect_uris": %s}`, client.RedirectURIs)
}

// authorize is the page that the browser opens. It redirects to the client's callback at once.
func (p *provider) authorize(w http.ResponseWriter, r *http.Request) {
	g := grant{redirectURI: r.FormValue("redirect_uri"), challenge: r.FormValue("code_challenge")}
	code := rand.Text()
	p.mu.Lock()
	p.grants[code] = g
	p.mu.Unlock()
	fmt.Println("redirected to", g.redirectURI)
	query := url.Values{"code": {code}, "state": {r.FormValue("state")}}
	http.Redirect(w, r, g.redirectURI+"?"+query.Encode(), http.StatusFound)
}

// exchange issues the token for a code, which a client can have only from its callback.
func (p *provider) exchange(w http.ResponseWriter, r *http.Request) {
	code := r.FormValue("code")
	p.mu.Lock()
	want, found := p.grants[code]
	delete(p.grants, code)
	p.mu.Unlock()
	digest := sha256.Sum256([]byte(r.FormValue("code_verifier")))
	got := grant{redirectURI: r.FormValue("redirect_uri"), challenge: base64.RawURLEncoding.EncodeToString(digest[:])}
	if !found || got != want {
		reply(w, http.StatusBadRequest, `{"error": "invalid_grant"}`)
		return
	}
	fmt.Println("issued", p.token)
	reply(w, http.StatusOK, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, p.token)
}

// requireToken tells a client without the token where to log in.
func (p *provider) requireToken(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+p.token {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", p.url+resourcePath))
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}
