kind: GarageCluster
metadata: {name: store, namespace: data, uid: cluster-uid}
status: {image: "dxflrs/garage:v2.3.0@sha256:866bd13ed2038ba7e7190e840482bc27234c4afaf77be8cfa439ae088c1e4690"}
spec:
  storage: {replicas: 1, metadata: {size: 1Gi}, data: {size: 5Gi}}
