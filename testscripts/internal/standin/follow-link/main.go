// Command follow-link stands in for a browser. It fetches a link and follows its
// redirects, on loopback only. It adds each answer or failure to the file browser.log
// in the home folder, since dl gives a browser no terminal.
//
//	follow-link URL
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: follow-link URL")
	}
	file, err := os.OpenFile(filepath.Join(os.Getenv("HOME"), "browser.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		log.Fatal(err)
	}
	log.SetFlags(0)
	log.SetOutput(file)
	client := http.Client{Transport: loopbackOnly{}, Timeout: time.Minute}
	page, err := client.Get(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	page.Body.Close()
}

// loopbackOnly is a transport that logs its answers, and refuses any other host.
type loopbackOnly struct{}

func (loopbackOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	if !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, r.URL.Hostname()) {
		return nil, fmt.Errorf("%s is not loopback", r.URL.Hostname())
	}
	answer, err := http.DefaultTransport.RoundTrip(r)
	if err == nil {
		log.Println(answer.StatusCode, r.URL)
	}
	return answer, err
}
