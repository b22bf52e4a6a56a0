# Each service's rights in Kubernetes. The gateway has none.
#   cluster: on cluster-scoped resources
#   watched: in every namespace that Pitcrew serves
#   own:     in Pitcrew's own namespace
watcher:
  cluster:
    - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
    - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
    - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  watched:
    - {apiGroups: [garage.rajsingh.info], resources: [garageclusters, garagenodes, garagebuckets, garagekeys, garageadmintokens, garagereferencegrants], verbs: [list, watch]}
    - {apiGroups: [""], resources: [secrets, configmaps, pods, services, persistentvolumeclaims], verbs: [list, watch]}
    - {apiGroups: [apps], resources: [statefulsets, daemonsets], verbs: [list, watch]}
    - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  own:
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch]}

reconciler:
  cluster:
    - {apiGroups: [""], resources: [nodes], verbs: [list, patch]}
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list], resourceNames: [150a9873.garage.rajsingh.info]}
    - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  watched:
    - {apiGroups: [garage.rajsingh.info], resources: [garagenodes], verbs: [get, list, create, patch, delete]}
    - {apiGroups: [garage.rajsingh.info], resources: [garagenodes/status], verbs: [patch]}
    - {apiGroups: [""], resources: [configmaps, services], verbs: [get, list, create, patch, delete]}
    - {apiGroups: [""], resources: [secrets], verbs: [list]}
    - {apiGroups: [""], resources: [pods], verbs: [list, patch, delete]}
    - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, patch, delete]}
    - {apiGroups: [apps], resources: [statefulsets, daemonsets], verbs: [get, list, create, patch, delete]}
    - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, create, patch, delete]}
    - {apiGroups: [monitoring.coreos.com], resources: [servicemonitors], verbs: [get, list, create, patch, delete]}
    - {apiGroups: [garage.rajsingh.info], resources: [garageclusters, garageadmintokens], verbs: [get, patch]}
    - {apiGroups: [garage.rajsingh.info], resources: [garagereferencegrants], verbs: [get]}
    - {apiGroups: [garage.rajsingh.info], resources: [garageclusters/status, garageadmintokens/status, garagereferencegrants/status], verbs: [patch]}
    - {apiGroups: [garage.rajsingh.info], resources: [garageclusters/finalizers, garageadmintokens/finalizers], verbs: [update]}
    - {apiGroups: [""], resources: [secrets], verbs: [get, create, patch, delete]}
    - {apiGroups: [""], resources: [events], verbs: [create]}
  own:
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch]}

adapter:
  cluster:
    - {apiGroups: [""], resources: [nodes], verbs: [get]}
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list], resourceNames: [150a9873.garage.rajsingh.info]}
    - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  watched:
    - {apiGroups: [garage.rajsingh.info], resources: [garageclusters, garagenodes/status], verbs: [patch]}
    - {apiGroups: [garage.rajsingh.info], resources: [garagenodes], verbs: [get, list]}
    - {apiGroups: [""], resources: [pods], verbs: [list]}
    - {apiGroups: [garage.rajsingh.info], resources: [garagebuckets, garagekeys], verbs: [get, patch]}
    - {apiGroups: [garage.rajsingh.info], resources: [garageclusters], verbs: [get]}
    - {apiGroups: [garage.rajsingh.info], resources: [garagereferencegrants], verbs: [list]}
    - {apiGroups: [garage.rajsingh.info], resources: [garageclusters/status, garagebuckets/status, garagekeys/status], verbs: [patch]}
    - {apiGroups: [""], resources: [secrets], verbs: [get, create, patch, delete]}
    - {apiGroups: [""], resources: [events], verbs: [create]}
  own:
    - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch]}
