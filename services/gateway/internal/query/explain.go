package query

import (
	"context"
	"slices"
	"strings"

	"connectrpc.com/connect"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// waitsFor gives the kind of object that a reason blames.
var waitsFor = map[string]string{
	"ClusterNotFound": catalog.Cluster.Kind, "ClusterNotReady": catalog.Cluster.Kind,
	"BucketNotFound": catalog.Bucket.Kind, "BucketNotReady": catalog.Bucket.Kind,
	"KeyNotReady": catalog.Key.Kind,
}

// Explain implements the RPC.
func (s *Service) Explain(_ context.Context, r *connect.Request[pb.ExplainRequest]) (*connect.Response[pb.ExplainResponse], error) {
	t, err := kindNamed(r.Msg.GetKind())
	if err != nil {
		return nil, err
	}
	found, _, err := s.get(t, r.Msg)
	if err != nil {
		return nil, err
	}
	response := &pb.ExplainResponse{Ready: feed.Common(found.GetSummary()).GetState().GetReady()}
	if response.Freshness, err = s.freshness(t, catalog.Cluster.Type, catalog.Node.Type, catalog.Bucket.Type, catalog.Key.Type, catalog.Grant.Type); err != nil || response.GetReady() {
		return reply(response, err)
	}
	visited := func(r *pb.Reference) bool {
		return slices.ContainsFunc(response.GetSteps(), func(step *pb.ExplainStep) bool {
			return step.GetObject().GetKind() == r.GetKind() && referent(step.GetObject()) == referent(r)
		})
	}
	for next := reference(t, kube.Ref{Namespace: found.GetNamespace(), Name: found.GetName()}); next != nil; {
		step, suspects := s.examine(next)
		response.Steps, next = append(response.Steps, step), nil
		if i := slices.IndexFunc(suspects, func(r *pb.Reference) bool { return !visited(r) && !s.ready(r) }); i >= 0 {
			next = suspects[i]
		}
	}
	response.Cause, response.Remedy = conclude(response.GetSteps())
	return reply(response, nil)
}

func (s *Service) lookup(r *pb.Reference) *entry {
	t, _ := catalog.Named(r.GetKind()) // Summaries refer only to public kinds.
	return s.tables[t].Get(referent(r))
}

func (s *Service) ready(r *pb.Reference) bool {
	found := s.lookup(r)
	return found != nil && found.Facts.state.GetReady()
}

// examine describes an object, and returns those that it may be waiting for.
func (s *Service) examine(r *pb.Reference) (*pb.ExplainStep, []*pb.Reference) {
	found := s.lookup(r)
	if found == nil {
		return &pb.ExplainStep{Object: r, Missing: true}, nil
	}
	state, summary := found.Facts.state, found.Facts.change.GetSummary()
	if summary == nil {
		return &pb.ExplainStep{Object: r, Reason: "TooLarge", Message: "the object is too large for the feed; read it with kubectl"}, nil
	}
	if found.Facts.change.GetDecodeError() != "" {
		return &pb.ExplainStep{Object: r, Reason: state.GetReason(), Message: state.GetMessage()}, nil
	}
	step, suspects := &pb.ExplainStep{Object: r, Reason: state.GetReason(), Message: state.GetMessage()}, referencesOf(summary)
	switch {
	case step.GetReason() == reason.ReferenceNotPermitted:
		grants := s.grants()
		for _, to := range suspects {
			if _, allowed := grants.allowing(r, to); !allowed {
				return step, []*pb.Reference{{Kind: catalog.Grant.Kind, Namespace: to.GetNamespace()}}
			}
		}
		return step, nil
	case summary.GetCluster() != nil && !stalled(state):
		for _, node := range s.tables[catalog.Node.Type].All() {
			// A cluster repeats the reason of the node that holds it up. Any other reason is its own.
			if referent(node.Facts.change.GetSummary().GetNode().GetCluster()) == referent(r) && node.Facts.state.GetReason() == step.GetReason() {
				suspects = append(suspects, reference(catalog.Node.Type, node.Ref))
			}
		}
		return step, suspects
	}
	return step, blamed(step, suspects)
}

// blamed returns the suspects of the kind that a step's reason is about, and only those that its message names, if it names any.
func blamed(step *pb.ExplainStep, suspects []*pb.Reference) []*pb.Reference {
	suspects = slices.DeleteFunc(suspects, func(to *pb.Reference) bool { return to.GetKind() != waitsFor[step.GetReason()] })
	words := strings.FieldsFunc(step.GetMessage(), func(r rune) bool { return strings.ContainsRune(" ,;:", r) })
	named := slices.DeleteFunc(slices.Clone(suspects), func(to *pb.Reference) bool { return !slices.Contains(words, referent(to).String()) })
	if len(named) > 0 {
		return named
	}
	return suspects
}

func stalled(state *pb.State) bool {
	return slices.ContainsFunc(state.GetConditions(), func(c *pb.Condition) bool { return c.GetType() == "Stalled" })
}

func referencesOf(summary *pb.Summary) []*pb.Reference {
	references := []*pb.Reference{
		summary.GetBucket().GetCluster(), summary.GetKey().GetCluster(), summary.GetNode().GetCluster(),
		summary.GetAdminToken().GetCluster(), summary.GetCluster().GetConnectsTo(),
	}
	for _, p := range summary.GetBucket().GetKeyPermissions() {
		references = append(references, p.GetKey())
	}
	for _, p := range summary.GetKey().GetBucketPermissions() {
		references = append(references, p.GetBucket())
	}
	return slices.DeleteFunc(references, func(r *pb.Reference) bool { return r == nil })
}

// conclude takes the last object that exists at its word: messages give the cause, a semicolon, and the remedy.
func conclude(steps []*pb.ExplainStep) (cause, remedy string) {
	last := steps[len(steps)-1]
	if last.GetMissing() && len(steps) > 1 {
		last = steps[len(steps)-2]
	}
	if last.GetReason() == "NotObserved" {
		return last.GetMessage(), "if this lasts, check that the watcher, the reconciler and the adapter are running and ready"
	}
	cause, remedy, _ = strings.Cut(last.GetMessage(), "; ")
	if remedy == "" && last.GetReason() == fault.ReasonReconcileFailed {
		remedy = "it is tried again; if this lasts, see the logs of the reconciler and the adapter"
	}
	return cause, remedy
}
