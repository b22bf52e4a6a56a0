//go:build browser

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/local/up"
)

// node returns a command that runs Node.js among the examples, with the variables that `pitcrew up` writes.
func node(t *testing.T, w *rig.World, args ...string) *exec.Cmd {
	env := writeFile(t, up.Endpoints{
		NATS: w.NATSURL(w.Address(stack.PortNATS), stack.Subscriber), Gateway: w.URL(stack.PortGateway),
	}.Script())
	cmd := exec.Command("/bin/sh", append([]string{"-c", `. "$0" && exec node "$@"`, env}, args...)...)
	cmd.Dir = rig.Root("examples", "typescript")
	return cmd
}

func TestToolsTypeScriptFollowsAndResumes(t *testing.T) {
	n := newTenant(t)
	stateFile := filepath.Join(t.TempDir(), "buckets.json")
	var log string
	start := func() *stack.Child {
		log = filepath.Join(t.TempDir(), "log")
		child, err := stack.StartChild("follow.ts", log, node(t, n.w, "follow.ts", stateFile))
		require.NoError(t, err)
		t.Cleanup(child.Kill)
		return child
	}
	awaitFile := func(path, pattern string) (text string) {
		t.Helper()
		rig.Eventually(t, func(c *assert.CollectT) {
			data, _ := os.ReadFile(path)
			text = string(data)
			assert.Regexp(c, pattern, text)
		})
		return text
	}

	n.bucket("gone", "")
	n.bucket("first", "")
	n.bucketID("gone")
	n.Remove(catalog.Bucket.Type, "gone")
	follower := start()
	awaitFile(log, "snapshot: .*"+n.Name+"/first")
	n.bucket("second", "")
	awaitFile(log, "(?s)created "+n.Name+"/second ready=false.*status "+n.Name+"/second ready=true")
	assert.NotContains(t, awaitFile(stateFile, n.Name+`/second":{"ready":true`), n.Name+"/gone")

	t.Log("after a kill it hears what it missed, and nothing from before")
	follower.Kill()
	n.Remove(catalog.Bucket.Type, "first")
	n.bucket("third", "")
	follower = start()
	printed := awaitFile(log, "(?s)resuming.*deleted "+n.Name+"/first.*created "+n.Name+"/third")
	assert.NotRegexp(t, "snapshot|will try again|missed|created "+n.Name+"/second", printed)

	t.Log("a position in another incarnation leads to a new snapshot")
	follower.Kill()
	saved := regexp.MustCompile(`"incarnation":"\w+"`).ReplaceAllString(awaitFile(stateFile, "."), `"incarnation":"old"`)
	require.NoError(t, os.WriteFile(stateFile, []byte(saved), 0o600))
	start()
	awaitFile(log, "snapshot: .*"+n.Name+"/second "+n.Name+"/third")
}

func TestToolsTypeScriptCallsTheGateway(t *testing.T) {
	n := newTenant(t)
	n.bucket("photos", "")
	n.Apply(`{kind: GarageBucket, metadata: {name: stray}, spec: {clusterRef: {name: none}}}`)
	rig.Eventually(t, func(c *assert.CollectT) {
		result := rig.Run(t, node(t, n.w, "query.ts", n.Name), "")
		assert.Regexp(c, "^"+n.Name+"/photos\t0 bytes\tReady\n"+n.Name+"/stray\t0 bytes\tClusterNotFound: ",
			result.Stdout, result.Stderr)
	})
}

// The examples use an ordered consumer. This is the client's other way, on each public stream.
func TestToolsJavaScriptMakesDurableConsumers(t *testing.T) {
	n := newTenant(t)
	n.pair()
	const script = `
		import { connect } from "@nats-io/transport-node";
		import { jetstreamManager } from "@nats-io/jetstream";
		const { NATS_URL, NATS_USER, NATS_PASSWORD } = process.env;
		const nc = await connect({ servers: NATS_URL, user: NATS_USER, pass: NATS_PASSWORD });
		const manager = await jetstreamManager(nc);
		for (const [stream, root] of [["CHANGES", "checkpoint"], ["LEGACY", "legacy.checkpoint"], ["ACTIVITY", "activity"]]) {
			const rest = stream === "ACTIVITY" ? ".>" : "";
			const filter_subjects = ["garagecluster", "garagebucket"].map((kind) => "pitcrew.v1." + root + "." + kind + rest);
			await manager.consumers.add("PITCREW_" + stream, { durable_name: "mine", ack_policy: "explicit", filter_subjects });
			await manager.consumers.update("PITCREW_" + stream, "mine", { description: "edited" });
			const consumer = await manager.jetstream().consumers.get("PITCREW_" + stream, "mine");
			console.log(stream, await (await consumer.next()).ackAck(), await consumer.delete());
		}
		await nc.close();`
	assert.Equal(t, "CHANGES true true\nLEGACY true true\nACTIVITY true true\n",
		rig.Run(t, node(t, n.w, "--input-type=module"), script).OK(t))
}
