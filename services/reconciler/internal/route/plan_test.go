package route

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
)

const exposed, broken, unknown = "True Exposed", "False NotReady", "Unknown NotReady"

func TestWhatIsDoneAboutARouteThatWasServed(t *testing.T) {
	const write = string(writeRoute)
	for rule, tc := range map[string]struct {
		route  string
		change func(*snapshot)
		want   string
	}{
		"an Ingress is left alone at rest": {byIngress, func(*snapshot) {}, exposed},
		"and so is an HTTPRoute":           {byGateway, func(*snapshot) {}, exposed},
		"one that is gone is made again":   {byIngress, func(s *snapshot) { s.ingress = nil }, write},
		"an edited one is put right":       {byGateway, func(s *snapshot) { s.httpRoute.Spec.Hostnames = nil }, write},
		"what others add stays": {byIngress, func(s *snapshot) {
			s.ingress.Annotations["theirs"], s.ingress.Spec.IngressClassName = "x", new("default")
		}, exposed},
		"a restored one is adopted": {byIngress, func(s *snapshot) { s.ingress.OwnerReferences = nil }, write},
		"one made by hand is not": {byIngress, func(s *snapshot) {
			s.ingress.OwnerReferences, s.ingress.Labels = nil, nil
		}, "False NameTaken"},
		"nor is another owner's":    {byGateway, func(s *snapshot) { s.httpRoute.OwnerReferences[0].UID = "x" }, "False NameTaken"},
		"it goes with its field":    {byIngress, func(s *snapshot) { s.route = nil }, string(deleteIngress)},
		"unless it is not ours":     {byIngress, func(s *snapshot) { s.route, s.ingress.OwnerReferences[0].UID = nil, "x" }, "nothing"},
		"it goes with its name":     {byGateway, func(s *snapshot) { s.verdict.Granted = nil }, string(deleteHTTPRoute)},
		"a pause holds a write":     {byIngress, func(s *snapshot) { s.paused, s.ingress = true, nil }, "False Suspended"},
		"Ingresses may be off":      {byIngress, func(s *snapshot) { s.Ingress, s.ingress = false, nil }, "False IngressDisabled"},
		"the CRD may be missing":    {byGateway, func(s *snapshot) { s.noGatewayAPI, s.httpRoute = true, nil }, "False GatewayAPIUnavailable"},
		"no address proves nothing": {byIngress, func(s *snapshot) { s.ingress.Status.LoadBalancer.Ingress = nil }, unknown},
		"nor does an older answer":  {byGateway, func(s *snapshot) { s.httpRoute.Generation++ }, unknown},
		"nor another Gateway's":     {byGateway, func(s *snapshot) { s.httpRoute.Status.Parents[0].ParentRef.Name = "x" }, unknown},
		"a Gateway may refuse the backend": {byGateway, func(s *snapshot) {
			s.httpRoute.Status.Parents[0].Conditions[1].Status = metav1.ConditionFalse
		}, broken},
		"a Service is needed":         {byIngress, func(s *snapshot) { s.service = nil }, broken},
		"with a Pod that is ready":    {byIngress, func(s *snapshot) { s.endpoints[0].Endpoints[0].Conditions.Serving = new(false) }, broken},
		"a certificate is needed":     {"ingress: {tlsSecretName: tls}", func(s *snapshot) { s.certificateMissing = true }, broken},
		"an external name is unknown": {byIngress, func(s *snapshot) { s.service.Spec.Type = corev1.ServiceTypeExternalName }, unknown},
		"a fault outweighs a doubt": {byGateway, func(s *snapshot) {
			s.httpRoute.Status.Parents, s.garage = nil, notReady("down")
		}, broken},
	} {
		t.Run(rule, func(t *testing.T) {
			s := served(website(t, tc.route))
			tc.change(&s)
			assert.Equal(t, tc.want, next(s))
		})
	}
}

func TestWhatAnEditDoes(t *testing.T) {
	const snippet = "ingress: {annotations: {nginx.ingress.kubernetes.io/server-snippet: x}}"
	const note = "ingress: {annotations: {cert-manager.io/issuer: ca}}"
	const twoNames = "hostnames: [a.test, b.test], " + byGateway
	for rule, tc := range map[string]struct {
		from, to string
		done     reconcile.Done[step]
		want     string
	}{
		"a switch of kind deletes the old route":   {from: byIngress, to: byGateway, want: string(deleteIngress)},
		"a dropped annotation is removed":          {from: note, to: byIngress, want: string(writeRoute)},
		"and so is a dropped class":                {from: "ingress: {ingressClassName: a}", to: byIngress, want: string(writeRoute)},
		"a refused annotation keeps the old route": {from: byIngress, to: snippet, want: "False AnnotationNotAllowed"},
		"unless that has the annotation":           {from: snippet, to: snippet, want: string(deleteIngress)},
		"a refused name leaves the others":         {from: twoNames, to: "hostnames: [a.test, b.test, a.example], " + byGateway, want: "False HostnameNotAllowed"},
		"an Ingress serves no other bucket's name": {from: byIngress, to: "hostnames: [blog.web.test, shop.web.test], " + byIngress, want: "False HostnameMismatch"},
		"an invalid route is removed":              {from: byIngress, to: "hostnames: ['*.test'], " + byIngress, want: string(deleteIngress)},
		"a failed write keeps the old route": {
			from: byIngress, to: note, done: reconcile.Done[step]{refusedWrite}, want: "False ReconcileFailed",
		},
		"but not a name that it has lost": {
			from: twoNames, to: "hostnames: [a.test], " + byGateway, done: reconcile.Done[step]{refusedWrite},
			want: string(deleteHTTPRoute),
		},
	} {
		t.Run(rule, func(t *testing.T) {
			assert.Equal(t, tc.want, next(website(t, tc.to).after(website(t, tc.from)), tc.done...))
		})
	}
}

func TestARouteNeverOutlivesItsAlias(t *testing.T) {
	const exposure = "hostnames: [www.test], " + byGateway
	renamed := bucketWith(t, exposure)
	renamed.Status.GlobalAlias = "news"
	s := observed(t, websiteRequest(renamed, clusterWith(t, ""), access.Grants{})).after(website(t, exposure))
	assert.Equal(t, string(writeRoute), next(s))
	assert.Equal(t, "news.web.test", existingHTTPRoute(s.renderHTTPRoute()).rewrite)
	assert.Equal(t, string(deleteHTTPRoute), next(s, refusedWrite))
}

func TestWhatKeepsAWebsiteFromHavingARoute(t *testing.T) {
	type (
		bucket  = *v1beta1.GarageBucket
		cluster = *v1beta2.GarageCluster
	)
	for rule, tc := range map[string]struct {
		change func(bucket, cluster)
		want   string
	}{
		"no alias":      {func(b bucket, _ cluster) { b.Status.GlobalAlias = "" }, "False WaitingForAlias"},
		"no grant":      {func(b bucket, _ cluster) { b.Spec.ClusterRef.Namespace = "other" }, "False ReferenceNotPermitted"},
		"its deletion":  {func(b bucket, _ cluster) { b.DeletionTimestamp = new(metav1.Now()) }, "nothing"},
		"no web port":   {func(_ bucket, c cluster) { c.Spec.WebAPI.Enabled = new(false) }, "False NoBackend"},
		"only a handle": {func(_ bucket, c cluster) { c.Spec.Storage = nil }, "False NoBackend"},
		"no root domain": {func(b bucket, c cluster) {
			c.Spec.Storage, c.Spec.WebAPI, b.Spec.WebsiteExposure.BackendRef = nil, nil, &v1beta1.BackendReference{Name: "nas"}
		}, "False NoBackend"},
	} {
		t.Run(rule, func(t *testing.T) {
			b, c := bucketWith(t, byGateway), clusterWith(t, "")
			tc.change(b, c)
			s := observed(t, websiteRequest(b, c, access.Grants{}))
			assert.Equal(t, tc.want, next(s))
			assert.Equal(t, string(deleteHTTPRoute), next(s.after(website(t, byGateway))))
		})
	}
}

func TestS3NeverLeadsToTheAdminPort(t *testing.T) {
	// The spec has swapped the two ports, and the Service has not followed yet.
	const swapped = "admin: {bindPort: 3900}, gateway: {replicas: 1}, s3Api: {bindPort: 3903, exposure: {hostnames: [s3.test], "
	s := observed(t, clusterRequest(hostname.S3, clusterWith(t, swapped+byGateway+"}}")))
	target := s.renderHTTPRoute().Spec.Rules[0].BackendRefs[0]
	assert.EqualValues(t, "garage-gateway", target.Name)
	assert.EqualValues(t, 3900, *target.Port)

	s = observed(t, clusterRequest(hostname.S3, clusterWith(t, swapped+byIngress+"}}")))
	assert.Equal(t, "s3", s.renderIngress().Spec.Rules[0].HTTP.Paths[0].Backend.Service.Port.Name)
}

func TestTheWebUIIsAvailableIfEveryNodeThatAnswersHasIt(t *testing.T) {
	with, without, silent := nodeFacts{Answers: true, HasWebUI: true}, nodeFacts{Answers: true}, nodeFacts{}
	c := clusterWith(t, "")
	assert.Equal(t, "FeaturePresent", availabilityOf(c, []nodeFacts{with, silent}).Reason)
	assert.Equal(t, "FeatureNotPresent", availabilityOf(c, []nodeFacts{with, without}).Reason)
	assert.Equal(t, metav1.ConditionUnknown, availabilityOf(c, []nodeFacts{{HasWebUI: true}}).Status)
	assert.Equal(t, metav1.ConditionUnknown, availabilityOf(c, nil).Status)

	c.Status.BuildInfo = &v1beta2.BuildInfo{Features: []string{"webadmin"}}
	c.Status.Nodes = []v1beta2.NodeStatus{{PodName: "garage-gateway-0", Connected: true}}
	assert.Equal(t, "FeaturePresent", availabilityOf(c, nil).Reason, "an edge has no GarageNodes")
}

func TestTheWebUIsAddress(t *testing.T) {
	for ui, want := range map[string]string{
		byIngress:                       "http://ui.test/ui/",
		"ingress: {tlsSecretName: tls}": "https://ui.test/ui/",
		"scheme: https, " + byGateway:   "https://ui.test/ui/",
	} {
		c := clusterWith(t, "admin: {webUI: {hostname: UI.test, "+ui+"}}")
		assert.Equal(t, want, webUIEndpoints(c, "local", true).External)
		assert.Equal(t, &v1beta2.WebUIEndpoints{InCluster: "http://garage.storage.svc.local:3903/ui/"},
			webUIEndpoints(c, "local", false))
	}
}
