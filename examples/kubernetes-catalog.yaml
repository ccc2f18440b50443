# A share of a cluster: 96 CUs by day, and 128 at night. It goes with kubernetes.yaml.
currency: USD
timezone: UTC
pools:
  - name: etl
    driver: cluster
    sizing: queues
    min_cu: 32
    max_cu: 128
    on_demand_price: 0.05
    queues:
      - {name: reports, team: bi, min_cu: 16, max_cu: 64}
      - name: loads
        team: data-eng
        min_cu: 16
        max_cu: 32
        policies:
          - {period: "00-06", max_cu: 64}
