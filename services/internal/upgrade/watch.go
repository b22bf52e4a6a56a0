package upgrade

import (
	"context"
	"slices"

	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/readiness"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
)

// Kinds lists the kinds that a [Watcher] reads.
var Kinds = []string{
	catalog.Cluster.Kind, catalog.Node.Kind, catalog.StorageReport.Kind, catalog.StorageVersion.Kind,
	catalog.UpgradeCondition.Kind, catalog.OperatorCondition.Kind,
}

// Watcher gathers the facts from the feed.
type Watcher struct {
	view      *view.View
	servers   *view.Table[[]readiness.Blocker]
	blockers  []*view.Table[[]readiness.Blocker]
	own, olms *view.Table[*readiness.Gate]
}

// Watch adds the tables that it needs to a view that is not yet running.
func Watch(v *view.View) *Watcher {
	w := &Watcher{
		view:    v,
		servers: view.Of(v, catalog.StorageVersion, readiness.OfStorageVersion),
		own:     view.Of(v, catalog.UpgradeCondition, readiness.OfUpgradeCondition),
		olms:    view.Of(v, catalog.OperatorCondition, readiness.OfOperatorCondition),
	}
	w.blockers = append(w.blockers, w.servers,
		view.Of(v, catalog.Cluster, readiness.OfCluster), view.Of(v, catalog.Node, readiness.OfNode),
		view.Of(v, catalog.StorageReport, readiness.OfStorageReport))
	return w
}

// OnChange adds a hook that runs whenever the facts may have changed. It must not block.
func (w *Watcher) OnChange(hook func(context.Context)) {
	for _, table := range w.blockers {
		table.OnChange(func(ctx context.Context, c view.Change[[]readiness.Blocker]) {
			if c.Differs() && slices.ContainsFunc(c.Entries(),
				func(e *view.Entry[[]readiness.Blocker]) bool { return len(e.Facts) > 0 }) {
				hook(ctx)
			}
		})
	}
	for _, table := range []*view.Table[*readiness.Gate]{w.own, w.olms} {
		table.OnChange(func(ctx context.Context, _ view.Change[*readiness.Gate]) { hook(ctx) })
	}
}

// Facts returns the facts as the view has them. The caller checks that the view is complete.
func (w *Watcher) Facts() readiness.Facts {
	facts := readiness.Facts{APIServersKnown: w.view.Freshness(catalog.StorageVersion.Kind).Served, Gate: w.gate()}
	for _, table := range w.blockers {
		for _, entry := range table.All() {
			facts.Blockers = append(facts.Blockers, entry.Facts...)
		}
	}
	return facts
}

func (w *Watcher) gate() *readiness.Gate {
	own := w.own.Get(kube.Ref{Name: pitcrewapi.UpgradeConditionName})
	switch {
	case own == nil || own.Facts == nil:
		return nil
	case own.Facts.DefersTo.Name == "":
		return own.Facts
	case !w.view.Freshness(catalog.OperatorCondition.Kind).Served:
		return &readiness.Gate{
			Kind: catalog.OperatorCondition.Kind, Object: own.Facts.DefersTo,
			Unreadable: "the watcher may not list OperatorConditions",
		}
	case !w.view.Freshness(catalog.OperatorCondition.Kind).Covers(own.Facts.DefersTo.Namespace):
		return &readiness.Gate{
			Kind: catalog.OperatorCondition.Kind, Object: own.Facts.DefersTo,
			Unreadable: "its namespace is not among --watch-namespaces",
		}
	}
	if olms := w.olms.Get(own.Facts.DefersTo); olms != nil {
		return olms.Facts
	}
	return nil
}
