# poolmeter's account. It can do nothing until a namespace opts in:
#   kubectl -n NAMESPACE create rolebinding poolmeter --clusterrole poolmeter --serviceaccount poolmeter:poolmeter
# Do not use a ClusterRoleBinding, which would opt in every namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: poolmeter
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: poolmeter
  namespace: poolmeter
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: poolmeter
rules:
  - apiGroups: [""]
    resources: [resourcequotas]
    resourceNames: [poolmeter]
    verbs: [get, update]
  # Kubernetes cannot limit this verb to a name.
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [create]
  # For the dry run's warnings, and to meter a namespace that has no quota yet.
  - apiGroups: [""]
    resources: [pods, limitranges]
    verbs: [list]
