# Meters Kueue: a cohort is a pool, and a ClusterQueue a queue. See docs/kubernetes.md.
# Kueue's own configuration needs metrics.enableClusterQueueResources: true.
sources:
  - name: kueue
    prometheus:
      url: http://127.0.0.1:9090
      used: |
        # The larger of CPU and memory, each summed over the flavors.
        max by (pool, queue) (label_replace(label_replace(
          sum by (cohort, cluster_queue, resource) (
            # max drops the copies from other replicas. A CU is 1 CPU and 4 GiB.
            max by (cohort, cluster_queue, flavor, resource) (kueue_cluster_queue_resource_usage{resource="cpu", replica_role!="follower"}) / 1
            or
            max by (cohort, cluster_queue, flavor, resource) (kueue_cluster_queue_resource_usage{resource="memory", replica_role!="follower"}) / (4 * 2^30)
          ),
          "pool", "$1", "cohort", "(.*)"),
          "queue", "$1", "cluster_queue", "(.*)"))
