package generator

import "github.com/joinery-mcp/joinery/generator/internal/gocode"

// Stubs writes the handlers that a user's package still lacks, as "joinery
// scaffold" does. Set its Package, Receiver, Generated, GeneratedName and Has, then
// call Render with the server.
type Stubs = gocode.Stubs
