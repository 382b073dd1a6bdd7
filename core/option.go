package core

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// OptionType is the type of an option's value.
type OptionType string

// The types of option.
const (
	Boolean OptionType = "boolean" // bool
	Integer OptionType = "integer" // int64
	Number  OptionType = "number"  // float64
	String  OptionType = "string"  // string
)

// The values of [Option].Path.
const (
	PathFile         = "file"           // unless empty, a file that must exist
	PathFolder       = "folder"         // unless empty, a folder that must exist
	PathAny          = "file-or-folder" // unless empty, one that must exist
	PathNameOrFolder = "name-or-folder" // a folder if there is one, else a name
)

// An Option is a key of a component's table in a pipeline file.
type Option struct {
	Name    string     `json:"name"`
	Type    OptionType `json:"type"`
	Default any        `json:"default"`
	Help    string     `json:"help"`
	Min     *float64   `json:"min,omitempty"`
	Max     *float64   `json:"max,omitempty"`
	Choices []string   `json:"choices,omitempty"`
	// Path marks a value that the host resolves against the pipeline file's folder.
	Path string `json:"path,omitempty"`
	// Needs lists the layers that the plugin reads if this boolean option is true.
	Needs []string `json:"needs,omitempty"`
	// Offers and Follows name a topic, such as [TopicEncoder]. An option that follows
	// a topic and is not set takes the value of the first option that offers it.
	Offers  string `json:"offers,omitempty"`
	Follows string `json:"follows,omitempty"`
}

// TopicEncoder is offered by an option that names a pretrained encoder. What its
// component saves must be a valid value for it, so that training can go on from a model.
const TopicEncoder = "encoder"

// TopicPrecision is offered by an option whose choices are the precisions in which its component can
// tag, from the most exact to the fastest. A model may be loaded with another than it was trained with.
const TopicPrecision = "precision"

// PrecisionAuto may be a further choice of that option. It has the host choose one at the end of training.
const PrecisionAuto = "auto"

// Parse reads a value as it is typed on a command line, without quotes, and checks it.
func (o Option) Parse(text string) (any, error) {
	if o.Type == String {
		return o.Check(text)
	}
	if b, err := strconv.ParseBool(text); err == nil && o.Type == Boolean {
		return b, nil
	}
	if i, err := strconv.ParseInt(text, 10, 64); err == nil {
		return o.Check(i)
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil {
		return o.Check(f)
	}
	return o.Check(text)
}

// Check returns a value decoded from TOML or JSON as the option's own Go type, or
// says why the option cannot have it.
func (o Option) Check(value any) (any, error) {
	switch v := value.(type) {
	case bool:
		if o.Type == Boolean {
			return v, nil
		}
	case string:
		if o.Type == String && (o.Choices == nil || slices.Contains(o.Choices, v)) {
			return v, nil
		}
		if o.Type == String {
			return nil, fmt.Errorf("%q is not one of %s%s", v, strings.Join(o.Choices, ", "), Suggest(v, o.Choices))
		}
	case int64:
		if o.Type == Integer {
			return v, o.checkRange(float64(v))
		}
		if o.Type == Number {
			return float64(v), o.checkRange(float64(v))
		}
	case float64:
		if o.Type == Number {
			return v, o.checkRange(v)
		}
		if o.Type == Integer && v == float64(int64(v)) {
			return int64(v), o.checkRange(v)
		}
	}
	want := map[OptionType]string{
		Boolean: "true or false",
		Integer: "a whole number",
		Number:  "a number",
		String:  "a string in quotes",
	}
	return nil, fmt.Errorf("want %s, not %s", want[o.Type], formatValue(value))
}

func (o Option) checkRange(v float64) error {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return fmt.Errorf("want a finite number, not %v", v)
	case o.Min != nil && v < *o.Min:
		return fmt.Errorf("%v is too low; the least is %v", v, *o.Min)
	case o.Max != nil && v > *o.Max:
		return fmt.Errorf("%v is too high; the most is %v", v, *o.Max)
	}
	return nil
}

// String gives the option's name, type, default and help on one line.
func (o Option) String() string {
	kind := string(o.Type)
	if o.Choices != nil {
		kind = strings.Join(o.Choices, "|")
	}
	return fmt.Sprintf("%s (%s, default %s): %s", o.Name, kind, formatValue(o.Default), o.Help)
}

func formatValue(value any) string {
	switch value.(type) {
	case string:
		return fmt.Sprintf("%q", value)
	case map[string]any:
		return "a table"
	case []any, []map[string]any:
		return "a list"
	}
	return fmt.Sprint(value)
}
