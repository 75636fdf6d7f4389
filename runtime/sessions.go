package runtime

import (
	"container/list"
	"reflect"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sessions binds each session of a stateful server to the whole identity that
// opened it, and caps their number. The SDK ends those that sit idle.
type sessions struct {
	mu   sync.Mutex
	byID map[string]*list.Element
	// recent holds *session, the most recently used first.
	recent list.List
}

type session struct {
	*mcp.ServerSession
	owner Identity
}

func (s *sessions) add(sdk *mcp.ServerSession, owner Identity, limit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if sdk.ID() == "" || s.byID[sdk.ID()] != nil {
		return
	}
	if s.byID == nil {
		s.byID = map[string]*list.Element{}
	}
	s.byID[sdk.ID()] = s.recent.PushFront(&session{sdk, owner})
	if s.recent.Len() > limit {
		oldest := s.recent.Back().Value.(*session)
		s.remove(oldest.ID())
		go oldest.Close() // it waits for calls in flight
	}
	go func() {
		_ = sdk.Wait() // however it ended
		s.mu.Lock()
		defer s.mu.Unlock()
		s.remove(sdk.ID())
	}()
}

func (s *sessions) remove(id string) {
	if element := s.byID[id]; element != nil {
		s.recent.Remove(element)
		delete(s.byID, id)
	}
}

// use reports whether the session exists and is this identity's.
func (s *sessions) use(id string, caller Identity) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	element := s.byID[id]
	if element == nil || !reflect.DeepEqual(element.Value.(*session).owner, caller) {
		return false
	}
	s.recent.MoveToFront(element)
	return true
}
