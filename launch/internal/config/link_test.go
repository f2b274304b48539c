package config

import (
	"strings"
	"testing"
	"time"
)

func TestReadLink(t *testing.T) {
	for _, tc := range []struct {
		name, value, flag string
		want              Link
		refusal           string
	}{
		{want: Link{Share: true}},
		{name: "DL_TRANSPORT", value: "native", want: Link{Transport: "native", Share: true}},
		{name: "DL_TRANSPORT", value: "mosh", flag: "openssh", want: Link{Transport: "openssh", Share: true}},
		{name: "DL_TRANSPORT", value: "mosh", refusal: "unknown transport"},
		{name: "DL_SHARE", value: "Off"},
		{name: "DL_SHARE", value: "2", refusal: "DL_SHARE cannot be"},
		{name: "DL_IDLE", value: "30s", want: Link{Share: true, Idle: 30 * time.Second}},
		{name: "DL_IDLE", value: "0s", refusal: "DL_IDLE cannot be"},
		{name: "DL_ROUND_TRIP", value: "-1s", refusal: "DL_ROUND_TRIP cannot be"},
		{name: "DL_ROUND_TRIP", value: "200", refusal: "DL_ROUND_TRIP cannot be"},
		{name: "DL_ROUND_TRIP", value: "2h", refusal: "DL_ROUND_TRIP cannot be"},
		{name: "DL_IDLE", value: "30", refusal: "DL_IDLE cannot be"},
	} {
		got, err := ReadLink(func(name string) string { return map[string]string{tc.name: tc.value}[name] }, tc.flag)
		if (err != nil) != (tc.refusal != "") || err == nil && got != tc.want || err != nil && !strings.Contains(err.Error(), tc.refusal) {
			t.Errorf("%+v: got %+v and %v", tc, got, err)
		}
	}
}
