package diff

// A Rule is a kind of change. docs/review.md explains each one.
type Rule string

const byDirection Class = ""

var classOf = map[Rule]Class{}

func rule(id Rule, class Class) Rule {
	classOf[id] = class
	return id
}

// Changes to a schema. Where the class is byDirection, it is breaking when an
// input narrows or an output widens, and otherwise additive.
var (
	fieldAdded         = rule("FIELD_ADDED", byDirection)
	requiredFieldAdded = rule("REQUIRED_FIELD_ADDED", byDirection)
	outputFieldAdded   = rule("OUTPUT_FIELD_ADDED", Additive)
	fieldRemoved       = rule("FIELD_REMOVED", byDirection)
	fieldRequired      = rule("FIELD_REQUIRED", byDirection)
	fieldOptional      = rule("FIELD_OPTIONAL", byDirection)
	typeChanged        = rule("TYPE_CHANGED", byDirection)
	enumChanged        = rule("ENUM_CHANGED", byDirection)
	boundChanged       = rule("BOUND_CHANGED", byDirection)
	patternChanged     = rule("PATTERN_CHANGED", byDirection)
	formatChanged      = rule("FORMAT_CHANGED", byDirection)
	unionChanged       = rule("UNION_CHANGED", byDirection)
	constraintChanged  = rule("CONSTRAINT_CHANGED", byDirection)
	objectClosed       = rule("OBJECT_CLOSED", byDirection)
	objectOpened       = rule("OBJECT_OPENED", Security)
	outputOpened       = rule("OUTPUT_OPENED", Breaking)
	fieldRulesLifted   = rule("FIELD_RULES_LIFTED", Security)
	defaultChanged     = rule("DEFAULT_CHANGED", Docs)
	deprecationChanged = rule("DEPRECATION_CHANGED", Docs)
	docsChanged        = rule("DOCS_CHANGED", Docs)
	definitionChanged  = rule("DEFINITION_CHANGED", Docs)
)

// Changes to a tool.
var (
	toolAdded         = rule("TOOL_ADDED", Additive)
	toolRemoved       = rule("TOOL_REMOVED", Breaking)
	effectRaised      = rule("EFFECT_RAISED", Security)
	effectLowered     = rule("EFFECT_LOWERED", Security)
	safetyHintChanged = rule("SAFETY_HINT_CHANGED", Security)
	hintChanged       = rule("HINT_CHANGED", Docs)
	roleAdded         = rule("ROLE_ADDED", Security)
	roleRemoved       = rule("ROLE_REMOVED", Breaking)
	bindingChanged    = rule("BINDING_CHANGED", Security)
)

// Changes to the server.
var (
	serverRenamed       = rule("SERVER_RENAMED", Breaking)
	listingChanged      = rule("LISTING_CHANGED", Breaking)
	endpointAdded       = rule("ENDPOINT_ADDED", Additive)
	endpointRemoved     = rule("ENDPOINT_REMOVED", Breaking)
	endpointToolAdded   = rule("ENDPOINT_TOOL_ADDED", Additive)
	endpointToolRemoved = rule("ENDPOINT_TOOL_REMOVED", Breaking)
	toolsetChanged      = rule("TOOLSET_CHANGED", Additive)
	promptAdded         = rule("PROMPT_ADDED", Additive)
	promptRemoved       = rule("PROMPT_REMOVED", Breaking)
)

// Changes to an itemtype.
var (
	itemtypeAdded     = rule("ITEMTYPE_ADDED", Additive)
	itemtypeRemoved   = rule("ITEMTYPE_REMOVED", Breaking)
	writesChanged     = rule("WRITES_CHANGED", Additive)
	fieldExposed      = rule("FIELD_EXPOSED", Security)
	fieldHidden       = rule("FIELD_HIDDEN", Breaking)
	fieldUnlocked     = rule("FIELD_UNLOCKED", Security)
	fieldLocked       = rule("FIELD_LOCKED", Breaking)
	tenancyChanged    = rule("TENANCY_CHANGED", Security)
	dateOrderChanged  = rule("DATE_ORDER_CHANGED", Breaking)
	referenceNarrowed = rule("REFERENCE_NARROWED", Breaking)
	referenceWidened  = rule("REFERENCE_WIDENED", Additive)
)

// Changes to what a policy's roles have.
var (
	roleGainsTool    = rule("ROLE_GAINS_TOOL", Security)
	roleGainsRecords = rule("ROLE_GAINS_RECORDS", Security)
)
