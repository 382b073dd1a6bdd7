package sdk

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// Options returns the options that the fields of the struct T declare:
//
//	Length int `toml:"length" default:"3" min:"1" help:"characters kept"`
//
// A field is a bool, an int, a float64 or a string. It needs the tags toml and help,
// and may have default, min, max, path, offers, follows, and choices and needs (parted
// by commas), as in [core.Option]. Options panics if a declaration is wrong.
func Options[T any]() []core.Option {
	var options []core.Option
	for _, field := range optionFields[T]() {
		options = append(options, option(field))
	}
	return options
}

// Configure returns a T with its options set to the values, or else to their defaults.
func Configure[T any](values map[string]any) (*T, error) {
	target := new(T)
	var names []string
	for _, field := range optionFields[T]() {
		o := option(field)
		names = append(names, o.Name)
		value, given := values[o.Name]
		if !given {
			value = o.Default
		} else if i, ok := value.(int); ok {
			value = int64(i)
		}
		value, err := o.Check(value)
		if err != nil {
			return nil, fmt.Errorf("option %s: %w", o.Name, err)
		}
		reflect.ValueOf(target).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(value).Convert(field.Type))
	}
	for name := range values {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown option %q%s", name, core.Suggest(name, names))
		}
	}
	return target, nil
}

func optionFields[T any]() []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[T]()), func(f reflect.StructField) bool {
		return f.Tag.Get("toml") == ""
	})
}

func option(field reflect.StructField) core.Option {
	tag := field.Tag.Get
	o := core.Option{
		Name: tag("toml"), Help: tag("help"), Path: tag("path"),
		Offers: tag("offers"), Follows: tag("follows"),
	}
	zero := "0"
	switch field.Type.Kind() {
	case reflect.Bool:
		o.Type = core.Boolean
	case reflect.Int:
		o.Type = core.Integer
	case reflect.Float64:
		o.Type = core.Number
	case reflect.String:
		o.Type, zero = core.String, ""
	default:
		require(false, o.Name, "an option is a bool, an int, a float64 or a string")
	}
	require(o.Help != "" && field.IsExported(), o.Name, "an option needs an exported field and a help tag")
	bound := func(key string) *float64 {
		if tag(key) == "" {
			return nil
		}
		value, err := strconv.ParseFloat(tag(key), 64)
		require(err == nil, o.Name, "its "+key+" is not a number")
		return &value
	}
	o.Min, o.Max = bound("min"), bound("max")
	if tag("choices") != "" {
		o.Choices = strings.Split(tag("choices"), ",")
	}
	if tag("needs") != "" {
		o.Needs = strings.Split(tag("needs"), ",")
	}
	var err error
	if o.Default, err = o.Parse(cmp.Or(tag("default"), zero)); err != nil {
		require(false, o.Name, "its default: "+err.Error())
	}
	return o
}
