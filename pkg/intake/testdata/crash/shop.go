// Command shop crashes in the way that its first argument names, on the data in its second.
package main

import (
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/debug"
)

type cart struct{ items []int }

func (c *cart) item(i int) int { return c.items[i] }
func must(name string)         { panic("no customer " + name) }
func bill(name string)         { must(name) }
func ship(name string)         { must(name) }
func ping(n int) int           { return pong(n) + 1 }
func pong(n int) int           { return ping(n) + 1 }

func main() {
	switch data := os.Args[2]; os.Args[1] {
	case "index":
		new(cart).item(len(data))
	case "nil":
		(*cart)(nil).item(len(data))
	case "bill":
		bill(data)
	case "ship":
		ship(data)
	case "overflow":
		debug.SetMaxStack(len(data) << 16)
		ping(0)
	case "recovered":
		defer func() { log.Printf("recovered: %v\n%s", recover(), debug.Stack()) }()
		must(data)
	case "handler":
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { must(data) }))
		_, err := http.Get(server.URL)
		log.Print(err)
	case "harmless":
		debug.PrintStack()
	}
}
