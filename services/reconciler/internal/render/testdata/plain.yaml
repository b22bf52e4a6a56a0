kind: GarageCluster
metadata: {name: store, namespace: data, uid: cluster-uid}
spec:
  storage: {replicas: 1, metadata: {size: 1Gi}, data: {size: 5Gi}}
