package records

import (
	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// checkSize refuses an edit that takes a record past a limit, or further past it. So
// a record that is already too large can still be cut down, deleted and restored.
func (e *edit) checkSize() error {
	content := func(fields map[string]any) int {
		return size(without(without(fields, resource.Deleted), resource.Updated(e.Resource)))
	}
	if size(e.after) > stores.MaxRecordBytes && content(e.after) > content(e.before.Fields) {
		return runtime.Errorf(runtime.ResourceLimit, "the %s would pass the record size limit of %d MiB; shorten it, or spread its content over several records",
			e.Name, stores.MaxRecordBytes>>20)
	}
	if depth := depthOf(e.after); depth > stores.MaxRecordDepth && depth > depthOf(e.before.Fields) {
		return runtime.Errorf(runtime.ResourceLimit, "the %s would pass the record depth limit of %d levels; flatten it", e.Name, stores.MaxRecordDepth)
	}
	return nil
}

// depthOf returns the deepest nesting of objects and lists.
func depthOf(value any) int {
	deepest := 0
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			deepest = max(deepest, depthOf(member))
		}
	case []any:
		for _, member := range value {
			deepest = max(deepest, depthOf(member))
		}
	default:
		return 0
	}
	return deepest + 1
}
