// Command crew-web serves the read-only dashboard on loopback.
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"nightcrew/pkg/cli"
	"nightcrew/pkg/fault"
	"nightcrew/pkg/home"
	"nightcrew/pkg/web"
)

func main() {
	cli.Main(&cli.App{
		Name:  "crew-web",
		Usage: "serve a live, read-only dashboard on loopback",
		Description: "It prints its address, which holds the token. The token is kept in web-token in the crew's\n" +
			"home; delete that file and start again for a new one.\n\nExample:\n   crew web --port 7707",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "port", Value: 7707, Usage: "listen on `PORT` of 127.0.0.1; 0 for any that is free"},
			&cli.StringSliceFlag{Name: "host", Usage: "also answer to this `NAME`, as that of a proxy of yours"},
		},
		Action: cli.AtHome(0, 0, serve),
	})
}

func serve(c *cli.Context, h home.Home) (err error) {
	if port := c.Int("port"); port < 0 || port > 65535 {
		return fault.Usage("--port is %d; use 1 to 65535, or 0 for any that is free", port)
	}
	g := &guard{hosts: append(c.StringSlice("host"), "127.0.0.1", "localhost", "::1"), turns: make(chan struct{}, 2)}
	if g.site, err = web.New(h); err != nil {
		return err
	}
	if g.token, err = web.Token(h); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", c.Int("port")))
	if err != nil {
		return fmt.Errorf("%w; end the crew-web that has it, or choose another --port", err)
	}
	ctx, stop := cli.Interruptible()
	defer stop()
	server := &http.Server{Handler: g, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // it only reads, so nothing is lost
	fmt.Printf("http://%s/%s/\n", listener.Addr(), g.token)
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
