// Baresqlite FILE QUERY prints one value: the least that a Go program on the board's driver costs.
package main

import (
	"database/sql"
	"fmt"
	"log"
	"os"

	_ "modernc.org/sqlite"
)

func main() {
	db, err := sql.Open("sqlite", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	var value string
	if err := db.QueryRow(os.Args[2]).Scan(&value); err != nil {
		log.Fatal(err)
	}
	fmt.Println(value)
}
