package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// Engine returns what status.databaseEngine should be, and a fault if the spec asks for another engine.
// mounted lists the engines in the configurations that the cluster's workloads have now. They tell where the data is
// when the status does not, as after an upgrade or a takeover.
func Engine(cluster *v1beta2.GarageCluster, units []Unit, mounted []string) (string, *fault.Fault) {
	want, inUse := cluster.DatabaseEngine(), cluster.Status.DatabaseEngine
	joined := slices.ContainsFunc(units, func(u Unit) bool { return u.Node.Status.InLayout })
	if inUse == "" && cluster.Status.LayoutVersion == 0 && !joined {
		return "", nil
	}
	others := filter(mounted, func(engine string) bool { return engine != want })
	inUse = cmp.Or(inUse, cmp.Or(others...), want)
	if inUse == want || cluster.Annotations[core.AnnotationDataEngine] == want {
		return want, nil
	}
	return inUse, fault.Terminal(reason.DatabaseEngineChanged,
		fmt.Sprintf("spec.database.engine is %s and the metadata is in %s, so a new Pod would start empty", want, inUse),
		fmt.Sprintf("set it to %s, or, if the volumes do hold a %s database, say so with the annotation %s=%s",
			inUse, want, core.AnnotationDataEngine, want))
}
