metadata: {name: garage, namespace: home, uid: c1, annotations: {pitcrew.dev/defaults: "1"}}
spec:
  storage: {replicas: 1, metadata: {size: 1Gi}, data: {size: 10Gi}}
  gateway: {replicas: 1}
