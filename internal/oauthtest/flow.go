// Package oauthtest takes a client and a person through account linking over
// plain HTTP, one step at a time. Only tests import it.
package oauthtest

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"
)

// RedirectURI is the client's. Nothing ever connects to it.
const RedirectURI = "https://assistant.test/callback"

// A Flow is one client and one person's cookies.
type Flow struct {
	// URL is the server's origin as the client knows it: at first, the first replica's.
	URL string
	// Replicas take the requests in turn, as behind a load balancer.
	Replicas       []string
	User, Password string
	// ClientID is set by Register.
	ClientID, Verifier string
	// Header is sent with every request.
	Header http.Header

	t    testing.TB
	http *http.Client
	turn atomic.Int64
}

// New starts a flow against one or more replicas, given by their base URLs.
func New(t testing.TB, user, password string, replicas ...string) *Flow {
	f := &Flow{URL: replicas[0], Replicas: replicas, User: user, Password: password, Verifier: oauth2.GenerateVerifier(), Header: http.Header{}, t: t}
	jar, _ := cookiejar.New(nil) // fails only for bad options
	f.http = &http.Client{Jar: jar, Transport: f, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return f
}

// RoundTrip sends a request to the next replica, whatever host it names.
func (f *Flow) RoundTrip(r *http.Request) (*http.Response, error) {
	replica, err := url.Parse(f.Replicas[int(f.turn.Add(1))%len(f.Replicas)])
	if err != nil {
		return nil, err
	}
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = replica.Scheme, replica.Host
	maps.Copy(r.Header, f.Header)
	return http.DefaultTransport.RoundTrip(r)
}

// A Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Member returns a string in a JSON reply.
func (r Reply) Member(name string) string {
	var members map[string]any
	_ = json.Unmarshal([]byte(r.Body), &members) // any other reply has no members
	text, _ := members[name].(string)
	return text
}

// Redirect returns the query of the URL that the reply leads to.
func (r Reply) Redirect() url.Values {
	_, query, _ := strings.Cut(r.Header.Get("Location"), "?")
	values, _ := url.ParseQuery(query)
	return values
}

// Do sends one request. Headers come as names and values in turn.
func (f *Flow) Do(method, path, body string, headers ...string) Reply {
	f.t.Helper()
	req, err := http.NewRequestWithContext(f.t.Context(), method, f.URL+path, strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := f.http.Do(req)
	if err != nil {
		f.t.Fatal(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		f.t.Fatal(err)
	}
	return Reply{resp.StatusCode, resp.Header, string(text)}
}

// Get asks for a page or a document.
func (f *Flow) Get(path string) Reply { return f.Do(http.MethodGet, path, "") }

// Post sends a form.
func (f *Flow) Post(path string, form url.Values, headers ...string) Reply {
	return f.Do(http.MethodPost, path, form.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

// Register registers a public client with this name.
func (f *Flow) Register(name string) {
	f.t.Helper()
	body, _ := json.Marshal(map[string]any{"client_name": name, "redirect_uris": []string{RedirectURI}, "token_endpoint_auth_method": "none"})
	f.ClientID = f.must(http.StatusCreated, f.Do(http.MethodPost, "/oauth/register", string(body), "Content-Type", "application/json")).Member("client_id")
}

// Request returns the path of a right authorization request for /mcp, with
// changes: names and values in turn, where an empty value removes the parameter.
func (f *Flow) Request(changes ...string) string {
	return "/oauth/authorize?" + changed(url.Values{
		"response_type": {"code"}, "client_id": {f.ClientID}, "redirect_uri": {RedirectURI}, "state": {"a b&c"},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(f.Verifier)}, "code_challenge_method": {"S256"},
		"scope": {"read write destructive"}, "resource": {f.URL + "/mcp"},
	}, changes).Encode()
}

// SignIn sends the sign-in form of a page.
func (f *Flow) SignIn(path string) Reply {
	return f.Post(path, url.Values{"action": {"sign-in"}, "user": {f.User}, "password": {f.Password}})
}

// Allow signs in, allows a request this much access, and returns the code.
func (f *Flow) Allow(request, access string) string {
	f.t.Helper()
	f.must(http.StatusOK, f.Get(request))
	f.must(http.StatusSeeOther, f.SignIn(request))
	return f.must(http.StatusSeeOther, f.Post(request, url.Values{"action": {"allow"}, "access": {access}})).Redirect().Get("code")
}

// Exchange spends a code, with changes as for Request.
func (f *Flow) Exchange(code string, changes ...string) Reply {
	return f.Post("/oauth/token", changed(url.Values{
		"grant_type": {"authorization_code"}, "client_id": {f.ClientID}, "code": {code}, "redirect_uri": {RedirectURI}, "code_verifier": {f.Verifier},
	}, changes))
}

// Refresh spends a refresh token, with changes as for Request.
func (f *Flow) Refresh(token string, changes ...string) Reply {
	return f.Post("/oauth/token", changed(url.Values{"grant_type": {"refresh_token"}, "client_id": {f.ClientID}, "refresh_token": {token}}, changes))
}

// Revoke revokes an access or refresh token.
func (f *Flow) Revoke(token string) Reply {
	return f.Post("/oauth/revoke", url.Values{"client_id": {f.ClientID}, "token": {token}})
}

// Link takes every step, and returns the tokens for a scope such as "write".
func (f *Flow) Link(access string) (accessToken, refreshToken string) {
	f.t.Helper()
	if f.ClientID == "" {
		f.Register("Test assistant")
	}
	reply := f.must(http.StatusOK, f.Exchange(f.Allow(f.Request(), access)))
	return reply.Member("access_token"), reply.Member("refresh_token")
}

// Send sends one MCP request to an endpoint, with a token unless that is empty.
func (f *Flow) Send(endpoint, token, method, params string) Reply {
	headers := []string{"Content-Type", "application/json", "Accept", "application/json, text/event-stream"}
	if token != "" {
		headers = append(headers, "Authorization", "Bearer "+token)
	}
	return f.Do(http.MethodPost, endpoint, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`, headers...)
}

// Call calls a tool at /mcp, with arguments as JSON.
func (f *Flow) Call(token, tool, arguments string) Reply {
	return f.Send("/mcp", token, "tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`)
}

// Want fails the test unless the reply has this status and each of these texts.
func (f *Flow) Want(reply Reply, status int, texts ...string) {
	f.t.Helper()
	f.must(status, reply)
	for _, text := range texts {
		if !strings.Contains(reply.Body, text) {
			f.t.Fatalf("the reply lacks %q: %s", text, reply.brief())
		}
	}
}

func (f *Flow) must(status int, reply Reply) Reply {
	f.t.Helper()
	if reply.Status != status {
		f.t.Fatalf("status %d, want %d: %s", reply.Status, status, reply.brief())
	}
	return reply
}

// brief leaves out a page's style.
func (r Reply) brief() string {
	if _, body, ok := strings.Cut(r.Body, "</head>"); ok {
		return body
	}
	return r.Body
}

func changed(values url.Values, changes []string) url.Values {
	for i := 0; i < len(changes); i += 2 {
		if name, value := changes[i], changes[i+1]; value == "" {
			values.Del(name)
		} else {
			values.Set(name, value)
		}
	}
	return values
}
