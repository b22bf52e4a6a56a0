apiVersion: v2
name: pitcrew
description: An event-driven control plane for Garage on Kubernetes
type: application
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">=1.30.0-0"
home: https://github.com/pitcrew/pitcrew
keywords: [garage, s3, object-storage]
