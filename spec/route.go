package spec

// A Route is the HTTP operation behind a tool.
type Route struct {
	Method string `json:"method"`
	Path   string `json:"path"`
}
