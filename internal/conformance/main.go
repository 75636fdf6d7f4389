// Command conformance is a generated server with the tools, prompts and
// resources that the MCP conformance suite asks for. Its tests run that suite,
// and the official clients, against Joinery's servers.
package main

//go:generate go run github.com/joinery-mcp/joinery/cmd/joinery generate

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/conformance/generated/fixture"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/spec"
)

func main() {
	config := fixture.New(handlers{},
		runtime.AddPrompt(spec.Prompt{Name: "test_prompt_with_embedded_resource", Description: "A fixture."}, embeddingPrompt),
		runtime.AddPrompt(spec.Prompt{Name: "test_prompt_with_image", Description: "A fixture."}, imagePrompt))
	config.Extend = append(config.Extend, addResources)
	cli.Main(config, changeTrigger)
}

// changeTrigger adds a tool that announces a changed list of tools.
func changeTrigger(app *cli.App) {
	var server *runtime.Server
	app.OnServe(func(_ context.Context, s *runtime.Server, _ *http.ServeMux) error {
		server = s
		return nil
	})
	app.Config.With(runtime.AddTool(spec.Tool{Name: "test_trigger_tool_change", Description: "A fixture.", Effect: spec.Read},
		func(context.Context, struct{}) (struct{}, error) {
			server.ToolsChanged()
			return struct{}{}, nil
		}))
}

// The suite checks the type of these, not what they hold.
var (
	image = &mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG")}
	audio = &mcp.AudioContent{MIMEType: "audio/wav", Data: []byte("RIFF")}
)

func embedded(uri string) mcp.Content {
	return &mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: uri, MIMEType: "text/plain", Text: "Embedded text."}}
}

type handlers struct{}

func attach(ctx context.Context, content ...mcp.Content) {
	runtime.CallerFrom(ctx).SetText("A text form.")
	runtime.CallerFrom(ctx).Attach(content...)
}

func (handlers) TestSimpleText(ctx context.Context, _ fixture.TestSimpleTextInput) (fixture.TestSimpleTextOutput, error) {
	attach(ctx)
	return fixture.TestSimpleTextOutput{}, nil
}

func (handlers) TestImageContent(ctx context.Context, _ fixture.TestImageContentInput) (fixture.TestImageContentOutput, error) {
	attach(ctx, image)
	return fixture.TestImageContentOutput{}, nil
}

func (handlers) TestAudioContent(ctx context.Context, _ fixture.TestAudioContentInput) (fixture.TestAudioContentOutput, error) {
	attach(ctx, audio)
	return fixture.TestAudioContentOutput{}, nil
}

func (handlers) TestEmbeddedResource(ctx context.Context, _ fixture.TestEmbeddedResourceInput) (fixture.TestEmbeddedResourceOutput, error) {
	attach(ctx, embedded("test://embedded-resource"))
	return fixture.TestEmbeddedResourceOutput{}, nil
}

func (handlers) TestMultipleContentTypes(ctx context.Context, _ fixture.TestMultipleContentTypesInput) (fixture.TestMultipleContentTypesOutput, error) {
	attach(ctx, image, embedded("test://mixed-content-resource"))
	return fixture.TestMultipleContentTypesOutput{}, nil
}

func (handlers) TestErrorHandling(context.Context, fixture.TestErrorHandlingInput) (fixture.TestErrorHandlingOutput, error) {
	return fixture.TestErrorHandlingOutput{}, runtime.Errorf(runtime.Unsupported, "this tool always fails")
}

func (handlers) TestToolWithProgress(ctx context.Context, _ fixture.TestToolWithProgressInput) (fixture.TestToolWithProgressOutput, error) {
	for _, done := range []float64{0, 50, 100} {
		runtime.CallerFrom(ctx).Progress(ctx, done, 100, "")
		time.Sleep(50 * time.Millisecond)
	}
	attach(ctx)
	return fixture.TestToolWithProgressOutput{}, nil
}

type embeddingArguments struct {
	ResourceURI string `json:"resourceUri"`
}

func embeddingPrompt(_ context.Context, args embeddingArguments) ([]*mcp.PromptMessage, error) {
	return []*mcp.PromptMessage{{Role: "user", Content: embedded(args.ResourceURI)}}, nil
}

func imagePrompt(context.Context, struct{}) ([]*mcp.PromptMessage, error) {
	return []*mcp.PromptMessage{{Role: "user", Content: image}}, nil
}

func addResources(server *mcp.Server) {
	read := func(_ context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		contents := &mcp.ResourceContents{URI: req.Params.URI, MIMEType: "text/plain", Text: fmt.Sprintf("The text of %s.", req.Params.URI)}
		if strings.HasSuffix(contents.URI, "binary") {
			contents.MIMEType, contents.Text, contents.Blob = image.MIMEType, "", image.Data
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
	}
	for _, name := range []string{"static-text", "static-binary"} {
		server.AddResource(&mcp.Resource{URI: "test://" + name, Name: name, Description: "A fixture."}, read)
	}
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "test://template/{id}/data", Name: "template", Description: "A fixture."}, read)
}
