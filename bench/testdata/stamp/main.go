// Stamp prints the time in nanoseconds, which date(1) cannot do on macOS.
package main

import (
	"fmt"
	"time"
)

func main() { fmt.Println(time.Now().UnixNano()) }
