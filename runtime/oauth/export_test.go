package oauth

import "github.com/joinery-mcp/joinery/runtime/internal/oauthclient"

// FetchDocumentsOver gives s a network in place of the system's. Call it before s serves.
func (s *Server) FetchDocumentsOver(network oauthclient.Network) {
	s.clients = oauthclient.New(s.state, network)
}
