package config

// Review holds the settings of joinery diff and joinery lint.
type Review struct{}
