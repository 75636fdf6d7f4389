package joejs

import (
	"errors"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"github.com/joinery-mcp/joinery/spec"
)

// diagnose reports why the file at path failed, at the line that is to blame.
func diagnose(path string, err error) spec.Diagnostics {
	if diags, ok := errors.AsType[spec.Diagnostics](err); ok {
		return diags
	}
	at := file.Position{Filename: path, Line: 1}
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		at = list[0].File.Position(list[0].Offset)
	} else if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && syntax.File != nil {
		at = syntax.File.Position(syntax.Offset)
	} else if thrown, ok := errors.AsType[stacked](err); ok {
		for _, frame := range thrown.Stack() {
			if p := frame.Position(); p.Line > 0 && p.Filename != preludeName && p.Filename != "<eval>" {
				at = p
				break
			}
		}
	}
	if at.Line == 1 {
		at.Column -= len(moduleHead)
	}
	var diags spec.Diagnostics
	diags.Errorf(spec.Pos{File: at.Filename, Line: at.Line, Col: max(at.Column, 1)}, "JOE_SCRIPT",
		"the schema cannot be loaded: %.300s; mend the file, or read a JSON export instead", reason(err))
	return diags
}

type stacked interface {
	error
	Stack() []goja.StackFrame
}

// reason words an error without its place and its stack.
func reason(err error) string {
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		return list[0].Message
	}
	if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok {
		return syntax.Message
	}
	if _, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return "its calls nest too deeply"
	}
	if cause := errors.Unwrap(err); cause != nil {
		return reason(cause)
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	if i := strings.LastIndex(message, " at "); i > 0 {
		if _, thrown := errors.AsType[stacked](err); thrown {
			return message[:i]
		}
	}
	return message
}
