// Package runtime serves what Joinery generates. A generated package's New returns a
// [Config]. Give that to cli.Main for a whole program, or to [New] for a [Server] to
// mount in your own.
//
// Every call, on every transport, takes one path:
//
//	authenticate → limits → may this identity use the tool? → tidy → validate →
//	guards → handler → validate output → audit
//
// A handler gets valid arguments, learns who calls from [CallerFrom], and refuses
// with [Errorf]. Options change a server's tools: [Handle] replaces a handler, [Wrap]
// runs code around one, [GuardTool] and [GuardAll] add checks, and [AddTool] and
// [AddPrompt] serve what no contract declares.
//
// Stores, records, OAuth, the console and the command line are subpackages that a
// program opts in to. This package imports none of them.
package runtime

// FitsGeneratedCodeV1ElseRunGoGenerate is named by generated code. A runtime
// that no longer fits that code drops the constant, so the compiler's
// "undefined" message says what to do.
const FitsGeneratedCodeV1ElseRunGoGenerate = true
