# The daemon's settings for driving and metering a cluster. docs/kubernetes.md lists every key.
drivers:
  - name: cluster
    dry_run: true # It meters, and writes nothing. Remove this once `poolmeter driver dry-run` has no warnings.
    kubernetes:
      kubeconfig: kubeconfig
      namespaces:
        etl:
          reports: bi-reports
          loads: data-loads
