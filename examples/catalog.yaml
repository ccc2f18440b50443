# Two pools that three teams share. The prices are examples. docs/catalog.md lists every key.
currency: USD
timezone: Asia/Shanghai
seller:
  name: Example Data Platform
  email: billing@example.com
  due_days: 30
teams:
  - {name: bi, budget: 1500}
  - {name: data-eng, budget: 2000}
  - {name: science, budget: 1000}
accounts:
  - name: analytics
    tax_percent: 6
    budget: 5000
    scan_price: 0.0048
    buyer: {name: Example Analytics}
pools:
  # You pay for the size of this pool, busy or not. Its queues' maximums set that: 96 CUs by day, and 112 at night.
  - name: etl
    account: analytics
    sizing: queues
    max_cu: 256
    on_demand_price: 0.057               # per CU-hour, above the subscription
    subscription: {cu: 64, price: 28.5}  # per CU-month
    queues:
      - name: reports
        team: bi
        min_cu: 16
        max_cu: 64
        priority: 5
        policies:
          - {period: "20-08", max_cu: 16}
      - name: loads
        team: data-eng
        min_cu: 16
        max_cu: 32
        policies:
          - {period: "20-08", max_cu: 96, priority: 10}
  # You pay for this one only while jobs run.
  - name: training
    account: analytics
    sizing: usage
    unit: GPU
    on_demand_price: 1.2                 # per GPU-hour
    queues:
      - {name: gpu}                      # Each job names its team.
