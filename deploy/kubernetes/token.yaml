# A token for a daemon that runs outside the cluster. It lasts until this Secret is deleted.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: poolmeter-token
  namespace: poolmeter
  annotations:
    kubernetes.io/service-account.name: poolmeter
