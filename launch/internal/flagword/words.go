// Package flagword writes flags back into the words of a command line, as aid does for dl.
package flagword

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// Of returns the flags that were given in a struct of flags, one for each field
// that is not zero, in the order of the fields' "order" tags.
func Of[T any](flags T) Words {
	values := reflect.ValueOf(flags)
	var given []reflect.StructField
	for i := range values.NumField() {
		if !values.Field(i).IsZero() {
			given = append(given, values.Type().Field(i))
		}
	}
	slices.SortStableFunc(given, func(a, b reflect.StructField) int { return cmp.Compare(flagOrder(a), flagOrder(b)) })

	var w Words
	for _, field := range given {
		name := Name(field.Name)
		switch value := values.FieldByIndex(field.Index).Interface().(type) {
		case bool:
			w.When("--"+name, value)
		case *bool:
			w.Either("--"+name, "--no-"+name, value)
		case *string:
			if _, hasOpposite := field.Tag.Lookup("no"); hasOpposite && *value == "" {
				w = append(w, "--no-"+name)
			} else {
				w.Given("--"+name, value)
			}
		case []string:
			w.Each("--"+name, value)
		default:
			w.Text("--"+name, fmt.Sprint(value))
		}
	}
	return w
}

// flagOrder is a flag's place in the result of Of. A flag with no order tag goes last.
func flagOrder(field reflect.StructField) int {
	if order, err := strconv.Atoi(field.Tag.Get("order")); err == nil {
		return order
	}
	return math.MaxInt
}

// Words collects the words of a command line.
type Words []string

// When adds word if on is set.
func (w *Words) When(word string, on bool) {
	if on {
		*w = append(*w, word)
	}
}

// Text adds flag=value, unless value is empty.
func (w *Words) Text(flag, value string) { w.When(flag+"="+value, value != "") }

// Each adds flag=value for each of values.
func (w *Words) Each(flag string, values []string) {
	for _, value := range values {
		w.Given(flag, &value)
	}
}

// Given adds flag=value, unless value is nil.
func (w *Words) Given(flag string, value *string) {
	if value != nil {
		*w = append(*w, flag+"="+*value)
	}
}

// Either adds yes or no, unless value is nil.
func (w *Words) Either(yes, no string, value *bool) {
	if value != nil {
		w.When(yes, *value)
		w.When(no, !*value)
	}
}
