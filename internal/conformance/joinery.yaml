# The tools and prompts that the MCP conformance suite calls by name.
version: 1
name: fixture
tools:
  test_simple_text: &tool {description: A fixture., effect: read, input: {type: object}, output: {type: object, additionalProperties: false}}
  test_image_content: *tool
  test_audio_content: *tool
  test_embedded_resource: *tool
  test_multiple_content_types: *tool
  test_error_handling: *tool
  test_tool_with_progress: *tool
prompts:
  test_simple_prompt:
    description: A fixture.
    text: This is a simple prompt for testing.
  test_prompt_with_arguments:
    description: A fixture.
    arguments: {type: object, properties: {arg1: {type: string}, arg2: {type: string}}, required: [arg1, arg2]}
    text: "Prompt with arguments: arg1='{{arg1}}', arg2='{{arg2}}'"
