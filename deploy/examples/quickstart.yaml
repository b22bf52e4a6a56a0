# A bucket, and a key that can read and write it. The key's credentials land in the Secret photos-app.
apiVersion: garage.rajsingh.info/v1beta1
kind: GarageBucket
metadata:
  name: photos
spec:
  clusterRef:
    name: garage
  quotas:
    maxSize: 10Gi
---
apiVersion: garage.rajsingh.info/v1beta1
kind: GarageKey
metadata:
  name: photos-app
spec:
  clusterRef:
    name: garage
  bucketPermissions:
    - bucketRef:
        name: photos
      read: true
      write: true
