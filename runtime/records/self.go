package records

import (
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// userItemtype is the usual home of users.
const userItemtype = "user"

// signInFields may hold the name under which a user signs in. In JOE only "name" does.
var signInFields = []string{"username", "login", "email", "name"}

// ownRecords returns the ids of the caller's own records among a reference's targets.
// Where users are among those, a group or a project with the caller's name is not theirs.
func (l *lookup) ownRecords(ref spec.Reference) (ids []string, err error) {
	if aims(ref, userItemtype) {
		ref.Targets = []string{userItemtype}
	}
	for _, v := range l.targets(ref) {
		own, err := l.ownRecord(v)
		if err != nil {
			return nil, err
		}
		ids = append(ids, own...)
	}
	return ids, nil
}

// ownRecord returns the id of the caller's record in an itemtype, if they have one: the
// record with their name as its id, or else the one that signs in by that name.
func (l *lookup) ownRecord(v *view) ([]string, error) {
	if aliases := l.restriction.Aliases(); v.JOE && v.Name == userItemtype && aliases != nil {
		return aliases, nil
	}
	byID := stores.Ref{Itemtype: v.Name, ID: l.caller.User}
	if err := l.load([]stores.Ref{byID}); err != nil {
		return nil, err
	}
	if l.byID[byID].Itemtype() == v.Name {
		return []string{byID.ID}, nil
	}
	return l.signingIn(v.Name)
}

// signingIn returns the id of the record that signs in by the caller's name, unless
// there is none, or more than one.
func (l *lookup) signingIn(itemtype string) ([]string, error) {
	v := l.view(itemtype)
	if own, asked := l.own[itemtype]; asked || v == nil {
		return own, nil
	}
	var either []query.Expr
	for _, path := range signInFields {
		if v.shape().Fields()[path] != nil && (!v.JOE || path == "name") {
			either = append(either, v.field(path).OneOf(l.caller.User))
		}
	}
	found, err := l.find(v, query.Any(either...), 2)
	if err != nil {
		return nil, err
	}
	l.own[itemtype] = nil
	if len(found) == 1 {
		l.own[itemtype] = idsOf(found)
	}
	return l.own[itemtype], nil
}
