package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// operator serves what the user asks of a running Garage, beside its nodes and its layout.
type operator struct {
	snapshot
	env     *service.Env
	live    *liveCluster
	memory  *memory
	metrics OperatorMetrics
}

// operation is what one annotation asks for.
type operation struct {
	// kind is status.lastOperation.type.
	kind string
	// destructive operations run at most once for a request; the others at least once.
	destructive bool
	// invalid says what is wrong with the annotation's value, if anything.
	invalid error
	run     func(context.Context) error
}

// operationAnnotations is in the order in which requests that come together are served.
var operationAnnotations = []string{
	core.AnnotationConnectNodes,
	core.AnnotationTriggerSnapshot,
	core.AnnotationRevertLayout,
	core.AnnotationSkipDeadNodes,
	core.AnnotationRetryBlockResync,
	core.AnnotationPurgeBlocks,
	core.AnnotationTriggerRepair,
	core.AnnotationScrubCommand,
}

var (
	repairKinds = []string{
		"Tables",
		"Blocks",
		"Versions",
		"MultipartUploads",
		"BlockRefs",
		"BlockRc",
		"Rebalance",
		"Aliases",
	}
	scrubCommands = []string{"start", "pause", "resume", "cancel"}
	blockHash     = regexp.MustCompile(`^[0-9a-f]{64}$`)
	peerAddress   = regexp.MustCompile(`^[0-9a-f]{64}@\S+:\d+$`)
)

func (o operator) operation(annotation, value string) operation {
	lead, all := o.lead, garage.AllNodes
	switch annotation {
	case core.AnnotationTriggerSnapshot:
		return operation{
			kind:    "Snapshot",
			invalid: oneOf(value, "true"),
			run:     func(ctx context.Context) error { return lead.Snapshot(ctx, all) },
		}
	case core.AnnotationTriggerRepair:
		return operation{
			kind:    "Repair:" + value,
			invalid: oneOf(value, repairKinds...),
			run: func(ctx context.Context) error {
				return lead.Repair(ctx, all, strings.ToLower(value[:1])+value[1:])
			},
		}
	case core.AnnotationScrubCommand:
		return operation{
			kind:    "Scrub:" + value,
			invalid: oneOf(value, scrubCommands...),
			run:     func(ctx context.Context) error { return lead.Scrub(ctx, all, value) },
		}
	case core.AnnotationRevertLayout:
		return operation{
			kind:        "RevertLayout",
			destructive: true,
			invalid:     oneOf(value, "true"),
			run: func(ctx context.Context) error {
				unlock, err := o.resolver.LockLayout(ctx, o.Cluster, lead, o.Status)
				if err != nil {
					return err
				}
				defer unlock()
				_, err = lead.RevertLayout(ctx)
				return err
			},
		}
	case core.AnnotationSkipDeadNodes:
		allowMissingData := o.Cluster.Annotations[core.AnnotationAllowMissingData] == "true"
		return operation{
			kind:        "SkipDeadNodes",
			destructive: true,
			invalid:     oneOf(value, "true"),
			run: func(ctx context.Context) error {
				return lead.SkipDeadNodes(ctx, o.Layout.Version, allowMissingData)
			},
		}
	case core.AnnotationRetryBlockResync:
		if value == "true" {
			return operation{
				kind: "RetryBlockResync",
				run:  func(ctx context.Context) error { return lead.RetryAllBlocks(ctx, all) },
			}
		}
		hashes, invalid := listOf(value, blockHash, "a block hash of 64 hex digits")
		return operation{
			kind:    "RetryBlockResync",
			invalid: invalid,
			run:     func(ctx context.Context) error { return o.retryBlocks(ctx, hashes) },
		}
	case core.AnnotationPurgeBlocks:
		hashes, invalid := listOf(value, blockHash, "a block hash of 64 hex digits")
		return operation{
			kind:        "PurgeBlocks",
			destructive: true,
			invalid:     invalid,
			run:         func(ctx context.Context) error { return lead.PurgeBlocks(ctx, all, hashes) },
		}
	default:
		// The good entries are dialled even beside bad ones, and only once.
		peers, invalid := listOf(value, peerAddress, "<node id>@<host>:<port>")
		return operation{kind: "ConnectNodes", destructive: true, run: func(ctx context.Context) error {
			if len(peers) == 0 {
				return invalid
			}
			failures, err := lead.Connect(ctx, peers...)
			return errors.Join(append(failures, err, invalid)...)
		}}
	}
}

func oneOf(value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("the value %.80q is not valid; use %s", value, strings.Join(allowed, ", "))
}

// listOf returns the entries of a comma-separated value that match, and an error if any does not.
func listOf(value string, pattern *regexp.Regexp, form string) (entries []string, invalid error) {
	for entry := range strings.SplitSeq(value, ",") {
		if entry = strings.ToLower(strings.TrimSpace(entry)); pattern.MatchString(entry) {
			entries = append(entries, entry)
		} else {
			invalid = fmt.Errorf("the entry %.100q is not %s", entry, form)
		}
	}
	return entries, invalid
}

// retryBlocks asks each node for those of the blocks that have failed on it, since it refuses any other.
func (o operator) retryBlocks(ctx context.Context, hashes []string) error {
	failed, err := o.lead.BlockErrors(ctx, garage.AllNodes)
	for id, blocks := range failed.Success {
		own := slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool {
			return !slices.ContainsFunc(blocks, func(b garage.BlockError) bool { return b.BlockHash == hash })
		})
		if len(own) > 0 {
			err = errors.Join(err, o.lead.RetryBlocks(ctx, id, own))
		}
	}
	return errors.Join(err, failed.Err())
}

func (o operator) runOperations(ctx context.Context) error {
	var failures []error
	for _, annotation := range operationAnnotations {
		if value, asked := o.Cluster.Annotations[annotation]; asked && !o.live.Deleting() && !o.Cluster.Suspended() {
			failures = append(failures, o.serve(ctx, annotation, value))
		}
	}
	return errors.Join(failures...)
}

// serve runs one request. Removing its annotation, by compare-and-swap, is what spends it: before a destructive
// operation, and after any other, which is tried again for as long as Garage cannot be reached.
func (o operator) serve(ctx context.Context, annotation, value string) error {
	o.memory.forgetLayout() // It may change the layout.
	op := o.operation(annotation, value)
	if o.Cluster.Shape() == v1beta2.ShapeHandle && annotation != core.AnnotationSkipDeadNodes {
		op.invalid = errors.New("a management handle does not operate its Garage; use the garage command there")
	}
	warning := reason.OperationFailed
	if o.Follows() && (annotation == core.AnnotationRevertLayout || annotation == core.AnnotationSkipDeadNodes) {
		op.invalid = errors.New("a Follower does not change the layout; put the annotation on the Writer")
		warning = reason.LayoutWriteBlocked
		o.metrics.countBlocked(ctx, o.live.Ref(), op.kind)
	}
	spend := func() error {
		if now, asked := o.Cluster.Annotations[annotation]; !asked || now != value {
			return fmt.Errorf("the annotation %s changed while it was being served", annotation)
		}
		return o.live.Patch(ctx, func(c *v1beta2.GarageCluster) {
			if delete(c.Annotations, annotation); annotation == core.AnnotationSkipDeadNodes {
				delete(c.Annotations, core.AnnotationAllowMissingData)
			}
		})
	}

	outcome, once := op.invalid, op.destructive && op.invalid == nil
	if once {
		if err := o.recordOperation(ctx, op, errors.New("it was started, and its outcome is not known"), true); err != nil {
			return err
		}
		if err := spend(); err != nil {
			return err
		}
	}
	if outcome == nil {
		outcome = op.run(ctx)
	}
	again := !once && (errors.Is(outcome, garage.ErrUnreachable) || errors.Is(outcome, garage.ErrUnavailable))
	if err := o.recordOperation(ctx, op, outcome, !again); err != nil {
		return err
	}
	if again {
		return outcome
	}
	message := op.kind + " succeeded"
	if outcome != nil {
		message = op.kind + " failed: " + outcome.Error()
		o.env.Warn(ctx, o.live, warning, message)
	}
	o.env.Record(ctx, o.live, service.Activity{Action: "OperationRun", Cause: service.CauseRequested, Message: message})
	if once {
		return nil
	}
	return spend()
}

// recordOperation leaves the record of a failure that only repeats itself alone, unless it is news.
func (o operator) recordOperation(ctx context.Context, op operation, outcome error, news bool) error {
	record := v1beta2.LastOperation{
		Type:        status.Clip(op.kind, 64),
		Succeeded:   outcome == nil,
		TriggeredAt: &metav1.Time{Time: o.Now},
	}
	if outcome != nil {
		record.Error = status.Clip(outcome.Error(), 1024)
	}
	return o.live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) {
		if last := optional.OrZero(c.Status.LastOperation); news || last.Type != record.Type || last.Error != record.Error {
			c.Status.LastOperation = &record
		}
	})
}
