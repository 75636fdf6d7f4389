package joeclient

import (
	"encoding/base64"
	"errors"
	"os"
	"strings"

	"github.com/joinery-mcp/joinery/internal/secret"
)

// A Credential is one person's way into JOE: an agent token for /mcp/v2, or else
// a name and a password for the legacy route.
type Credential struct {
	Token    string `json:"token,omitempty"`
	User     string `json:"user,omitempty"`
	Password string `json:"password,omitempty"`
}

// The variables that hold the credential of a person at a terminal.
const (
	TokenVariable    = "JOINERY_JOE_TOKEN"
	UserVariable     = "JOINERY_JOE_USER"
	PasswordVariable = "JOINERY_JOE_PASSWORD"
)

// FromEnvironment reads those variables, or the files that their _FILE twins
// name. The token outranks the password.
func FromEnvironment() (Credential, error) {
	token, tokenErr := secret.FromEnvironment(TokenVariable)
	password, passwordErr := secret.FromEnvironment(PasswordVariable)
	return Credential{Token: strings.TrimSpace(token), User: os.Getenv(UserVariable), Password: password}, errors.Join(tokenErr, passwordErr)
}

// Advice words a failed call for the person who set those variables.
func Advice(err error) string {
	f, ok := errors.AsType[*Fault](err)
	switch {
	case !ok:
		return err.Error()
	case f.Problem == Rejected || f.Problem == NoRoute:
		what, _, _ := strings.Cut(f.Error(), ";")
		return what + "; check the address, and set " + TokenVariable + " to an agent token or, before JOE 0.11, " + UserVariable + " and " + PasswordVariable
	case f.Problem == Unreachable && f.Cause != nil:
		return "JOE cannot be reached (" + f.Cause.Error() + "); check the address, and that JOE runs"
	}
	return f.Error()
}

// header returns the value of Authorization, which is empty without a credential.
func (c Credential) header() string {
	switch {
	case c.Token != "":
		return "Bearer " + c.Token
	case c.User != "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(c.User+":"+c.Password))
	}
	return ""
}

// Mask takes the credential out of text that JOE sent. A password of a few
// letters stays, since it would match ordinary words.
func (c Credential) Mask(text string) string {
	const shortest = 6
	_, sent, _ := strings.Cut(c.header(), " ")
	for _, private := range []string{sent, c.Password} {
		if len(private) >= shortest {
			text = strings.ReplaceAll(text, private, "[hidden]")
		}
	}
	return text
}
