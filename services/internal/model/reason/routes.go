package reason

var routes = &Section{
	Title: "Routes",
	Note:  "These are the reasons of `WebsiteExposed`, `S3Exposed`, `WebUIExposed` and `WebUIAvailable`. See [Routes](routes.md).",
}

// The reasons of the section "Routes".
var (
	Exposed = routes.add("Exposed",
		"A controller has taken the route, and its backend has an endpoint that serves.", "")
	NotReady = routes.add("NotReady",
		"The route exists, but its controller, its certificate or its backend is not known to work.",
		"The message names which. See to that one.")
	IngressDisabled = routes.add("IngressDisabled",
		"An Ingress is asked for, and Pitcrew may not make any.", "Set the chart's `routes.ingress`.")
	GatewayAPIUnavailable = routes.add("GatewayAPIUnavailable",
		"An HTTPRoute is asked for, and Pitcrew may not make any, or the Gateway API is not installed.",
		"Install the Gateway API's CRDs, and set the chart's `routes.gatewayAPI`.")
	WaitingForAlias = routes.add("WaitingForAlias",
		"Garage has not given the bucket its name yet, so a route could lead to another bucket.",
		"If this lasts, see the bucket's Ready condition.")
	NoBackend = routes.add("NoBackend",
		"The cluster serves no websites, or it is a handle and Pitcrew does not know how it serves them.",
		"Set `webApi.enabled`. For a handle, set its `webApi.rootDomain` and the bucket's `backendRef`.")
	HostnameNotAllowed = routes.add("HostnameNotAllowed",
		"No administrator has given the host name to this namespace.",
		"Choose another name, or have it added to the chart's `routes.hostnames`.")
	HostnameTaken = routes.add("HostnameTaken",
		"A cluster or another website has a better right to the host name.", "Choose another name.")
	HostnameMismatch = routes.add("HostnameMismatch",
		"Garage would serve another bucket for this host name, and an Ingress cannot rewrite it.",
		"Use the bucket's canonical name, or an HTTPRoute.")
	AnnotationNotAllowed = routes.add("AnnotationNotAllowed",
		"An annotation of the route is not known to leave other namespaces' host names alone.",
		"Remove it, or have it added to the chart's `routes.annotations`.")
	FeaturePresent = routes.add("FeaturePresent",
		"Every node that answers has Garage's web interface.", "")
	FeatureNotPresent = routes.add("FeatureNotPresent",
		"A node runs a Garage that has no web interface.", "If you want one, run Garage 2.6.0 or later.")
)
