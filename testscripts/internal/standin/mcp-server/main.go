// Command mcp-server stands in for an MCP server that needs a login, and for its OAuth
// provider. It listens on loopback, and prints a line for each step of a login.
//
//	mcp-server PORT
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: mcp-server PORT")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	p := newProvider("http://" + listener.Addr().String())
	mux := http.NewServeMux()
	p.addRoutes(mux)
	mux.HandleFunc("/mcp", p.requireToken(serveMCP))
	fmt.Println("listening")
	log.Fatal(http.Serve(listener, mux))
}

// serveMCP speaks just enough of the protocol for a client to connect and find no tools.
func serveMCP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	var call struct {
		ID     json.RawMessage
		Method string
	}
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	fmt.Println("called with the token:", call.Method)
	switch {
	case call.ID == nil: // a notification
		w.WriteHeader(http.StatusAccepted)
	case call.Method == "initialize":
		reply(w, http.StatusOK, `{"jsonrpc": "2.0", "id": %s, "result": {
			"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "mock", "version": "1"}}}`, call.ID)
	default:
		reply(w, http.StatusOK, `{"jsonrpc": "2.0", "id": %s, "error": {"code": -32601, "message": "no such method"}}`, call.ID)
	}
}

// reply sends JSON that is made from a format.
func reply(w http.ResponseWriter, status int, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintf(w, format, args...)
}
