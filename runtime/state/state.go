// Package state keeps a server's bearer tokens and audit trail in its store. The command
// line does this by itself; a program that mounts the server sets Config.Authenticate
// from [Tokens] and Config.Audit from [Audit]. It also has the leases that replicas take,
// and the [Key] that they share. It may import runtime and stores.
package state
