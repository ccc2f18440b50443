# Alert rules for a Prometheus that scrapes poolmeter as the job "poolmeter". docs/runbook.md has an entry for each.
# The rules aggregate the instance away, so that an alert lasts through a change of leader.
groups:
  - name: poolmeter-daemon
    rules:
      - alert: PoolmeterDown
        expr: up{job="poolmeter"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The daemon at {{ $labels.instance }} cannot be scraped.
          runbook: docs/runbook.md#poolmeterdown
      - alert: PoolmeterNoLeader
        expr: absent(poolmeter_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No daemon is seen to lead, so nothing may be metered, rated or scaled.
          runbook: docs/runbook.md#poolmeternoleader
      - alert: PoolmeterRatingBehind
        expr: max(poolmeter_rating_lag_seconds) > 15 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Costs are more than 15 minutes behind the clock.
          runbook: docs/runbook.md#poolmeterratingbehind
      - alert: PoolmeterDataDamaged
        expr: max(poolmeter_broken) == 1
        labels: {severity: critical}
        annotations:
          summary: Some pool's stored data cannot be read.
          runbook: docs/runbook.md#poolmeterdatadamaged
      - alert: PoolmeterSourceStale
        # A source that never answered may have no age.
        expr: |
          max by (source, kind) (poolmeter_source_age_seconds) > 5 * 60
          or max by (source, kind) (poolmeter_source_up) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} is behind with {{ $labels.kind }} CUs.
          runbook: docs/runbook.md#poolmetersourcestale

  - name: poolmeter-money
    rules:
      - alert: PoolmeterBudgetForecastExceeded
        expr: |
          max by (account, currency) (poolmeter_account_forecast_cost)
          > max by (account, currency) (poolmeter_account_budget)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.account }} is forecast to cost {{ printf "%.2f" $value }} {{ $labels.currency }}, which is over its budget.'
          runbook: docs/runbook.md#poolmeterbudgetforecastexceeded
      - alert: PoolmeterSustainedOnDemandSpend
        # Counting a day's 288 steps, unlike "for: 1d", outlasts a restart.
        expr: |
          count_over_time((sum by (account, pool) (poolmeter_hourly_cost{kind=~"on-demand|elastic|scale-in"}) > 0)[1d:5m])
          > 0.95 * 288
        labels: {severity: info}
        annotations:
          summary: The pool {{ $labels.pool }} has paid on-demand prices around the clock for a day.
          runbook: docs/runbook.md#poolmetersustainedondemandspend
      - alert: PoolmeterUnbilledUse
        expr: max by (pool) (poolmeter_pool_unbilled_cu) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The pool {{ $labels.pool }} uses {{ $value }} CUs that nothing bills.
          runbook: docs/runbook.md#poolmeterunbilleduse
      - alert: PoolmeterSubscriptionExpiring
        expr: max by (pool) (poolmeter_pool_subscription_expiry_timestamp_seconds) - time() > 0 < 14 * 86400
        labels: {severity: warning}
        annotations:
          summary: The subscription of the pool {{ $labels.pool }} ends within 14 days.
          runbook: docs/runbook.md#poolmetersubscriptionexpiring
      - alert: PoolmeterMonthNotClosed
        expr: max by (account, month, step) (poolmeter_month_end_held_up) == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.step }} of {{ $labels.month }} for {{ $labels.account }} is held up.
          runbook: docs/runbook.md#poolmetermonthnotclosed

  - name: poolmeter-capacity
    rules:
      - alert: PoolmeterPoolIdle
        # Missing use is not idleness, so most of the day must have been measured.
        expr: |
          max by (pool) (max_over_time(poolmeter_pool_used_cu[1d])) < 0.05 * max by (pool) (poolmeter_pool_actual_cu)
          and count_over_time(max by (pool) (poolmeter_pool_used_cu)[1d:5m]) > 0.95 * 288
        labels: {severity: info}
        annotations:
          summary: The pool {{ $labels.pool }} has used less than 5% of its CUs for a day.
          runbook: docs/runbook.md#poolmeterpoolidle
      - alert: PoolmeterQueueSaturated
        expr: |
          max by (pool, queue) (poolmeter_queue_used_cu > 0) >= 0.95 * max by (pool, queue) (poolmeter_queue_allocated_cu)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The queue {{ $labels.queue }} of the pool {{ $labels.pool }} has filled its allocation for 30 minutes.
          runbook: docs/runbook.md#poolmeterqueuesaturated
      - alert: PoolmeterScaleOutTimeout
        expr: max by (pool, schedule) (poolmeter_run_status{status="scale-out-timeout"}) == 1
        labels: {severity: warning}
        annotations:
          summary: The latest run of {{ $labels.schedule }} in the pool {{ $labels.pool }} never got its elastic CUs.
          runbook: docs/runbook.md#poolmeterscaleouttimeout
      - alert: PoolmeterScaleInTimeout
        # A run gets the status scale-in-timeout only once it ends, and costs money until then.
        expr: max by (pool, schedule) (poolmeter_run_status{status=~"scaling-in|scale-in-timeout"}) == 1
        for: 1h1m
        labels: {severity: warning}
        annotations:
          summary: The latest run of {{ $labels.schedule }} in the pool {{ $labels.pool }} took over an hour to scale in.
          runbook: docs/runbook.md#poolmeterscaleintimeout
      - alert: PoolmeterActualDiffersFromPlanned
        expr: max by (pool) (poolmeter_pool_actual_cu) != max by (pool) (poolmeter_pool_planned_cu)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The pool {{ $labels.pool }} holds {{ $value }} CUs, which is not its planned size.
          runbook: docs/runbook.md#poolmeteractualdiffersfromplanned

  - name: poolmeter-platforms
    rules:
      - alert: PoolmeterDriverFailing
        expr: max by (pool, driver) (poolmeter_driver_up) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The driver {{ $labels.driver }} keeps failing for the pool {{ $labels.pool }}.
          runbook: docs/runbook.md#poolmeterdriverfailing
      - alert: PoolmeterDriverPaused
        expr: max by (pool, driver) (poolmeter_driver_paused) == 1
        labels: {severity: warning}
        annotations:
          summary: The pool {{ $labels.pool }} was changed outside poolmeter, so the driver {{ $labels.driver }} has paused.
          runbook: docs/runbook.md#poolmeterdriverpaused
      - alert: PoolmeterCatalogDrift
        expr: max by (pool, source) (poolmeter_catalog_drift) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The settings of the pool {{ $labels.pool }} at {{ $labels.source }} differ from the catalog.
          runbook: docs/runbook.md#poolmetercatalogdrift
