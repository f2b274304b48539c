package keeper

import (
	"reflect"
	"testing"

	"aid/sshhop/internal/pool"
)

// fill gives every field a value, so that one which is added and not sent shows.
func fill(v reflect.Value, name string) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), v.Type().Field(i).Name)
		}
	case reflect.Slice:
		v.Set(reflect.ValueOf([]string{name, name + "\xff"}))
	case reflect.String:
		v.SetString(name + " \n\xff")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(int64(len(name)))
	}
}

func TestEveryFieldCrosses(t *testing.T) {
	var info pool.Info
	fill(reflect.ValueOf(&info).Elem(), "")
	for _, want := range []pool.Info{info, {}} {
		if got := decodeInfo(encodeInfo(want)); !reflect.DeepEqual(got, want) {
			t.Errorf("sent %#v, got %#v", want, got)
		}
	}
	var forward forwardRequest
	fill(reflect.ValueOf(&forward).Elem(), "")
	if got := decodeForward(encodeForward(forward)); got != forward {
		t.Errorf("sent %+v, got %+v", forward, got)
	}
	var request openRequest
	fill(reflect.ValueOf(&request).Elem(), "")
	if got := fromBinary[openRequest](toBinary(request)); got != request {
		t.Errorf("sent %+v, got %+v", request, got)
	}
}
