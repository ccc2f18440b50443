# The demo's catalog. Its prices are examples, and all of its usage is generated.
currency: USD
timezone: UTC
seller: {name: Example Data Platform, email: billing@example.com, due_days: 30}
teams:
  - {name: bi, budget: 1500}
  - {name: data-eng, budget: 2200}
  - {name: science, budget: 800}
accounts:
  - name: Generated demo data
    tax_percent: 6
    budget: 7000
    buyer: {name: Example Analytics}
    packages:
      - {name: night hours, cu_hours: 6000, price: 390, from: FIRST_MONTH-01, months: 12, pools: [nightly]}
pools:
  # Its queues' policies size it, as in DLI.
  - name: warehouse
    account: Generated demo data
    sizing: queues
    max_cu: 256
    on_demand_price: 0.057
    subscription: {cu: 64, price: 28.5}
    queues:
      - name: reports
        type: sql
        team: bi
        min_cu: 16
        max_cu: 32
        priority: 5
        policies:
          - {period: "08-19", min_cu: 32, max_cu: 80}
      - name: pipelines
        type: general
        team: data-eng
        min_cu: 16
        max_cu: 32
        policies:
          - {period: "00-06", min_cu: 32, max_cu: 96, priority: 10}
      - {name: notebooks, type: general, team: science, max_cu: 32}
  # Reserved CUs, plus elastic CUs on a schedule, as in DataWorks.
  - name: nightly
    account: Generated demo data
    sizing: plans
    on_demand_price: 0.077399
    subscription: {cu: 20, price: 37.15}
    plans:
      - {name: batch, elastic_cu: 60}
      - {name: refresh, elastic_cu: 20}
    schedules:
      - {name: night, plan: batch, from: 2020-01-01, period: "01:00-04:30"}
      - {name: noon, plan: refresh, from: 2020-01-01, period: "12:10-13:30", days: [mon, tue, wed, thu, fri]}
    queues:
      - {name: sync, team: data-eng, purpose: integration}
      - {name: api, team: platform, purpose: service, max_cu: 4}
