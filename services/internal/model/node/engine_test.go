package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

func TestEngine(t *testing.T) {
	for name, tc := range map[string]struct {
		spec, recorded, stated string
		mounted, claims        []string
		noLayout               bool
		want                   string
		held                   bool
	}{
		"it is free until there is a layout":   {spec: "sqlite", mounted: []string{"fjall"}, noLayout: true},
		"it is recorded with the first layout": {spec: "sqlite", mounted: []string{"sqlite"}, want: "sqlite"},
		"a change is held":                     {spec: "sqlite", recorded: "lmdb", want: "lmdb", held: true},
		"a change to the default is held":      {recorded: "sqlite", want: "sqlite", held: true},
		"going back is free":                   {recorded: "lmdb", mounted: []string{"sqlite"}, want: "lmdb"},
		"without a record, the workloads tell": {mounted: []string{"lmdb", "sqlite"}, want: "sqlite", held: true},
		"the user may say where the data is":   {recorded: "sqlite", stated: "lmdb", want: "lmdb"},
		"old claims hold a new cluster":        {claims: []string{"sqlite"}, noLayout: true, held: true},
		"until it states their engine":         {spec: "sqlite", claims: []string{"sqlite"}, noLayout: true},
		"or overrules them":                    {stated: "lmdb", claims: []string{"sqlite"}, noLayout: true},
		"the status counts before a claim":     {recorded: "lmdb", claims: []string{"sqlite"}, want: "lmdb"},
		"the user's word allows a change to nothing else": {
			spec: "fjall", recorded: "lmdb", stated: "lmdb", want: "lmdb", held: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFleet(1)
			w.Spec.Database, w.Status.DatabaseEngine = &v1beta2.Database{Engine: tc.spec}, tc.recorded
			w.Annotations = map[string]string{core.AnnotationDataEngine: tc.stated}
			if tc.noLayout {
				w.Status.LayoutVersion, w.nodes[0].Status.InLayout = 0, false
			}
			engine, hold := Engine(w.GarageCluster, w.units, EngineEvidence{Claims: tc.claims, Mounted: tc.mounted})
			assert.Equal(t, tc.want, engine)
			assert.Equal(t, tc.held, hold != nil, "%v", hold)
		})
	}
}
