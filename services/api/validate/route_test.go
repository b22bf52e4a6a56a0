package validate_test

import (
	"testing"

	"github.com/pitcrew/pitcrew/services/api/validate"
)

func TestWebsiteExposure(t *testing.T) {
	const good = "spec: {clusterRef: {name: garage}, website: {enabled: true}, websiteExposure: {ingress: {}}}"
	const gateway = "ingress: null, gateway: {parentRefs: [{name: web}]}"
	const guest = "clusterRef: {namespace: storage}, "
	checkSpecs(t, validate.Bucket, good, map[string]string{
		"website: {enabled: false}":                                                           "websiteExposure",
		"websiteExposure: {ingress: null}":                                                    "websiteExposure",
		"websiteExposure: {gateway: {}}":                                                      "websiteExposure",
		"websiteExposure: {hostnames: [WWW.example.com]}":                                     "",
		"websiteExposure: {hostnames: [a.test, A.test]}":                                      "websiteExposure.hostnames[1]",
		"websiteExposure: {hostnames: ['*.test']}":                                            "websiteExposure.hostnames[0]",
		"websiteExposure: {hostnames: ['']}":                                                  "websiteExposure.hostnames[0]",
		"websiteExposure: {hostnames: [a.test.]}":                                             "websiteExposure.hostnames[0]",
		"websiteExposure: {hostnames: ['a.test:80']}":                                         "websiteExposure.hostnames[0]",
		"websiteExposure: {hostnames: [192.0.2.1]}":                                           "websiteExposure.hostnames[0]",
		"websiteExposure: {ingress: {tlsSecretName: a/b}}":                                    "websiteExposure.ingress.tlsSecretName",
		"websiteExposure: {backendRef: {name: a, kind: Bucket}}":                              "websiteExposure.backendRef",
		"websiteExposure: {backendRef: {name: api@internal}}":                                 "websiteExposure.backendRef.name",
		"websiteExposure: {ingress: null, gateway: {parentRefs: []}}":                         "websiteExposure.gateway.parentRefs",
		"websiteExposure: {ingress: null, gateway: {parentRefs: [{name: a, kind: Service}]}}": "websiteExposure.gateway.parentRefs[0].kind",

		guest: "websiteExposure.ingress",
		guest + "websiteExposure: {backendRef: {name: a, namespace: storage}, " + gateway + "}": "",
		guest + "websiteExposure: {backendRef: {name: a, namespace: third}, " + gateway + "}":   "websiteExposure.backendRef.namespace",
	})
}

const exposedCluster = "spec: {storage: {replicas: 3, metadata: {size: 1Gi}, data: {size: 1Gi}}, " +
	"s3Api: {rootDomain: .s3.test, exposure: {hostnames: [s3.test, '*.s3.test'], ingress: {}}}, " +
	"admin: {metricsRequireToken: true, webUI: {hostname: ui.test, ingress: {}}}}"

func TestClusterRoutes(t *testing.T) {
	checkSpecs(t, validate.Cluster, exposedCluster, map[string]string{
		"s3Api: {exposure: {hostnames: []}}":                    "s3Api.exposure.hostnames",
		"s3Api: {exposure: {hostnames: ['*']}}":                 "s3Api.exposure.hostnames[0] admin.webUI.hostname",
		"s3Api: {exposure: {hostnames: ['a.*.test']}}":          "s3Api.exposure.hostnames[0]",
		"admin: {webUI: {hostname: S3.test}}":                   "admin.webUI.hostname",
		"admin: {webUI: {hostname: ui.s3.test}}":                "admin.webUI.hostname",
		"admin: {webUI: {hostname: '*.ui.test'}}":               "admin.webUI.hostname",
		"storage: null, connectTo: {clusterRef: {name: other}}": "s3Api.exposure admin.webUI",
	})
	checkWarnings(t, validate.ClusterWarnings, exposedCluster, map[string]string{
		"image: 'dxflrs/garage:v2.5.0'":       "admin.webUI",
		"image: 'dxflrs/garage:v2.6.0'":       "",
		"image: 'dxflrs/garage:nightly'":      "",
		"admin: {metricsRequireToken: false}": "admin.webUI",
		"s3Api: {rootDomain: null}":           "s3Api.exposure.hostnames[1]",
		"s3Api: {rootDomain: .test}":          "s3Api.exposure.hostnames[0]",
	})
}
