// Command initiate makes the mongod at an address a one-node replica set "rs0".
// It stands in for the shell, which conda-forge's MongoDB lacks.
package main

import (
	"context"
	"log"
	"os"

	"github.com/joinery-mcp/joinery/internal/mongotest"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: initiate HOST:PORT")
	}
	if _, err := mongotest.Initiate(context.Background(), "rs0", os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
