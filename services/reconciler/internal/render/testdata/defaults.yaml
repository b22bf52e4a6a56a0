metadata: {name: garage, namespace: home, uid: c1, annotations: {pitcrew.dev/defaults: "1"}}
status: {image: "dxflrs/garage:v2.3.0@sha256:866bd13ed2038ba7e7190e840482bc27234c4afaf77be8cfa439ae088c1e4690"}
spec:
  storage: {replicas: 1, metadata: {size: 1Gi}, data: {size: 10Gi}}
  gateway: {replicas: 1}
