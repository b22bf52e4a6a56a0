package route

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
	"github.com/pitcrew/pitcrew/services/internal/model/hostname"
)

func TestEveryFieldTakesEffect(t *testing.T) {
	rendered := func(r request) any {
		s := observed(t, r)
		if s.route.Ingress != nil {
			return s.renderIngress()
		}
		return s.renderHTTPRoute()
	}
	var buckets []*v1beta1.GarageBucket
	var clusters []*v1beta2.GarageCluster
	for _, route := range []string{byIngress, byGateway} {
		buckets = append(buckets, bucketWith(t, "backendRef: {name: cache}, "+route))
		clusters = append(clusters, clusterWith(t,
			"s3Api: {exposure: {hostnames: [s3.test], "+route+"}}, admin: {webUI: {hostname: ui.test, "+route+"}}"))
	}

	fieldtest.Kind[v1beta1.GarageBucket]{
		Bases: buckets,
		Only:  fieldtest.RouteBucketFields,
		Outcome: func(b *v1beta1.GarageBucket) any {
			return rendered(siteRequest(b, clusters[0]))
		},
	}.Check(t)
	fieldtest.Kind[v1beta2.GarageCluster]{
		Bases: clusters,
		Only:  fieldtest.RouteClusterFields,
		Outcome: func(c *v1beta2.GarageCluster) any {
			return []any{
				rendered(clusterRequest(hostname.S3, c)), rendered(clusterRequest(hostname.WebUI, c)), webUIEndpoints(c, "", true),
			}
		},
	}.Check(t)
}
