package cli

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
)

// newMappers returns the decoders for values, by type. We replace kong's own for
// strings, because they rewrite invalid UTF-8 and split lists at commas.
func newMappers() *kong.Registry {
	return kong.NewRegistry().RegisterDefaults().
		RegisterKind(reflect.String, kong.MapperFunc(decodeString)).
		RegisterType(reflect.TypeFor[[]string](), kong.MapperFunc(decodeStrings)).
		RegisterType(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeDuration))
}

func decodeString(ctx *kong.DecodeContext, target reflect.Value) error {
	word, err := popValue(ctx)
	target.SetString(word)
	return err
}

func decodeStrings(ctx *kong.DecodeContext, target reflect.Value) error {
	if ctx.Value.Flag != nil {
		word, err := popValue(ctx)
		target.Set(reflect.Append(target, reflect.ValueOf(word)))
		return err
	}
	for _, token := range ctx.Scan.PopWhile(kong.Token.IsValue) {
		target.Set(reflect.Append(target, reflect.ValueOf(token.String())))
	}
	return nil
}

// decodeDuration takes a bare number as seconds, as timeout(1) does.
func decodeDuration(ctx *kong.DecodeContext, target reflect.Value) error {
	word := ctx.Scan.Pop().String()
	spelt := word
	if _, err := strconv.ParseFloat(word, 64); err == nil {
		spelt += "s"
	}
	d, err := time.ParseDuration(spelt)
	if err != nil || d <= 0 {
		return fmt.Errorf("expected a time such as 30s or 1h30m, not %q", word)
	}
	target.SetInt(int64(d))
	return nil
}

func popValue(ctx *kong.DecodeContext) (string, error) {
	word := ctx.Scan.Pop().String()
	if word == "" {
		return "", errEmpty
	}
	return word, checkChoice(ctx.Value, word)
}

func checkChoice(value *kong.Value, word string) error {
	if allowed := choices(placeholder(value)); allowed != nil && !slices.Contains(allowed, word) {
		return fmt.Errorf("expected one of %s, not %q", strings.Join(allowed, ", "), Shorten(word))
	}
	return nil
}

var errEmpty = errors.New("the value is empty")

// placeholder is what stands for a value in help.
func placeholder(value *kong.Value) string {
	switch {
	case value.Tag.PlaceHolder != "":
		return value.Tag.PlaceHolder
	case value.IsBool():
		return ""
	}
	return strings.ToUpper(value.Name)
}

// choices lists the values that a placeholder allows, or nil if it allows any.
func choices(placeholder string) []string {
	if !strings.Contains(placeholder, "|") || placeholder != strings.ToLower(placeholder) {
		return nil
	}
	return strings.Split(placeholder, "|")
}

// fixed is the decoder of a switch that always stores the same value.
type fixed struct{ value reflect.Value }

func (fixed) IsBool() bool { return true }

func (f fixed) Decode(_ *kong.DecodeContext, target reflect.Value) error {
	target.Set(f.value)
	return nil
}
