kind: GarageCluster
metadata: {name: edge, namespace: data, uid: cluster-uid}
status: {image: "dxflrs/garage:v2.3.0@sha256:866bd13ed2038ba7e7190e840482bc27234c4afaf77be8cfa439ae088c1e4690"}
spec:
  gateway: {replicas: 2, podDisruptionBudget: {}}
  connectTo: {rpcSecretRef: {name: rpc}, bootstrapPeers: [peer@example.test:3901]}
  webApi: {enabled: false}
  publicEndpoint: {type: LoadBalancer, loadBalancer: {perNode: true}}
