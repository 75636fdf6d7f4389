// Package mongotest gives tests MongoDB: a database on the replica set that
// JOINERY_TEST_MONGO names, or servers of their own. Only tests import it.
package mongotest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

// Database returns the URL of an empty database, which is dropped after the test,
// and a handle on it.
func Database(t testing.TB) (string, *mongo.Database) {
	t.Helper()
	location, err := url.Parse(testenv.Var(t, "JOINERY_TEST_MONGO"))
	if err != nil {
		t.Fatal(err)
	}
	name := "test_" + rand.Text()
	location.Path = "/" + name
	client, err := mongo.Connect(options.Client().ApplyURI(location.String()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		_ = client.Database(name).Drop(ctx)
		_ = client.Disconnect(ctx)
	})
	return location.String(), client.Database(name)
}

// A Node is a server on loopback that ends with the test.
type Node struct {
	Address string
	cmd     *exec.Cmd
}

// Start runs mongod or mongos with more arguments, and waits until it answers.
func Start(t testing.TB, program string, args ...string) *Node {
	t.Helper()
	path, dir := testenv.Program(t, program), t.TempDir()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	n := &Node{Address: listener.Addr().String()}
	_ = listener.Close()
	_, port, _ := net.SplitHostPort(n.Address)
	args = append(args, "--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket", "--logpath", filepath.Join(dir, "log"))
	if program == "mongod" {
		args = append(args, "--dbpath", dir, "--wiredTigerCacheSizeGB", "0.25")
	}
	n.cmd = exec.CommandContext(t.Context(), path, args...)
	if err := n.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(n.Kill)
	if err := Run(t.Context(), n.Address, bson.D{{Key: "ping", Value: 1}}, new(bson.M)); err != nil {
		t.Fatalf("%s did not start: %v", program, err)
	}
	return n
}

// Kill ends the server without warning.
func (n *Node) Kill() {
	_ = n.cmd.Process.Kill()
	_ = n.cmd.Wait()
}

// Run sends an administrative command to one server, once that answers.
func Run(ctx context.Context, address string, command bson.D, reply any) error {
	client, err := mongo.Connect(options.Client().SetHosts([]string{address}).SetDirect(true).SetServerSelectionTimeout(2 * time.Minute))
	if err != nil {
		return err
	}
	defer func() { _ = client.Disconnect(ctx) }()
	return client.Database("admin").RunCommand(ctx, command).Decode(reply)
}

// Initiate makes one replica set of servers that were started with --replSet name,
// and returns the index of its primary.
func Initiate(ctx context.Context, name string, addresses ...string) (primary int, err error) {
	var members []bson.M
	for i, address := range addresses {
		members = append(members, bson.M{"_id": i, "host": address})
	}
	config := bson.M{"_id": name, "members": members}
	if err := Run(ctx, addresses[0], bson.D{{Key: "replSetInitiate", Value: config}}, new(bson.M)); err != nil {
		return 0, err
	}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		for i, address := range addresses {
			var hello struct{ IsWritablePrimary bool }
			if err := Run(ctx, address, bson.D{{Key: "hello", Value: 1}}, &hello); err != nil || hello.IsWritablePrimary {
				return i, err
			}
		}
	}
	return 0, fmt.Errorf("replica set %s elected no primary", name)
}
