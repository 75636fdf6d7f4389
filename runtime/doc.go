// Package runtime is what generated code links. Every call, on every transport,
// takes one path:
//
//	authenticate → limits → may this identity use the tool? → tidy → validate →
//	guards → handler → validate output → audit
//
// It may import the MCP SDK and the light parts of spec. Stores, OAuth, the
// console and the command line are subpackages that a server opts in to.
package runtime

// FitsGeneratedCodeV1ElseRunGoGenerate is named by generated code. A runtime
// that no longer fits that code drops the constant, so the compiler's
// "undefined" message says what to do.
const FitsGeneratedCodeV1ElseRunGoGenerate = true
