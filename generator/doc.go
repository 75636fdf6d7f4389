// Package generator turns a joinery.yaml into a server's Go package, contracts
// and skill. The joinery command is a thin face of it.
//
//   - [Load] reads the sources that a config names into one [spec.Server].
//   - [Render] turns that into [Files], in memory.
//   - [Files.Write] saves them, and [Files.Check] says whether it would change
//     anything. Hold [Lock] around all three steps.
//   - [Diff] compares two versions of a server.
//   - [Lint] holds a server against the limits of MCP hosts.
//
// What is wrong with the user's files is added to a [spec.Diagnostics], so that
// one run reports it all: call its Err method before the next step. A returned
// error means that the work itself failed.
//
// The package may import spec, templates and the module's internal packages, and
// no part of runtime.
package generator
