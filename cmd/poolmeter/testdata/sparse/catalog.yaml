# One pool sized by queues, and one by plans.
currency: USD
timezone: Asia/Shanghai
seller:
  name: Example Data Platform
  email: billing@example.com
  due_days: 30
accounts:
  - name: analytics
    tax_percent: 6
    budget: 5000
    scan_price: 0.0048
    buyer: {name: Example Analytics}
pools:
  # The queues' maximums size this pool: 96 CUs by day, and 128 at night.
  - name: etl
    account: analytics
    sizing: queues
    max_cu: 256
    on_demand_price: 0.057
    subscription: {cu: 64, price: 28.5}
    queues:
      - {name: reports, team: bi, min_cu: 16, max_cu: 64, priority: 5}
      - name: loads
        team: data-eng
        min_cu: 16
        max_cu: 32
        policies:
          - {period: "00-06", max_cu: 64, priority: 10}
  # This pool holds 10 CUs, and 20 more for an hour on weekdays.
  - name: nightly
    account: analytics
    sizing: plans
    on_demand_price: 0.077399
    subscription: {cu: 10, price: 37.15}
    plans:
      - {name: peak, elastic_cu: 20}
    schedules:
      - {name: noon, plan: peak, from: 2026-03-01, period: "11:00-12:00", days: [mon, tue, wed, thu, fri]}
