# For promtool test rules. In each case an alert is quiet at first, and then fires for only the series that it should.
rule_files: [../alerts.yaml]
tests:
  - name: a daemon stops answering
    interval: 1m
    input_series:
      - {series: 'up{job="poolmeter",instance="a"}', values: 1x4 0x10}
      - {series: 'up{job="poolmeter",instance="b"}', values: 1x15}
      - {series: 'up{job="other",instance="c"}', values: 0x15}
    alert_rule_test:
      - {alertname: PoolmeterDown, eval_time: 9m}
      - alertname: PoolmeterDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: poolmeter, instance: a}
            exp_annotations:
              summary: The daemon at a cannot be scraped.
              runbook: docs/runbook.md#poolmeterdown

  - name: the lease changes hands, and then lapses
    interval: 1m
    input_series:
      - {series: 'poolmeter_leader{instance="a"}', values: 1x2 0x30}
      - {series: 'poolmeter_leader{instance="b"}', values: 0x4 1x5 0x20}
    alert_rule_test:
      - {alertname: PoolmeterNoLeader, eval_time: 15m}
      - alertname: PoolmeterNoLeader
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No daemon is seen to lead, so nothing may be metered, rated or scaled.
              runbook: docs/runbook.md#poolmeternoleader

  - name: rating stands still
    interval: 1m
    input_series:
      - {series: 'poolmeter_rating_lag_seconds', values: 0+60x30}
    alert_rule_test:
      - {alertname: PoolmeterRatingBehind, eval_time: 20m}
      - alertname: PoolmeterRatingBehind
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Costs are more than 15 minutes behind the clock.
              runbook: docs/runbook.md#poolmeterratingbehind

  - name: data is found damaged
    interval: 1m
    input_series:
      - {series: 'poolmeter_broken', values: 0x4 1}
    alert_rule_test:
      - {alertname: PoolmeterDataDamaged, eval_time: 4m}
      - alertname: PoolmeterDataDamaged
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Some pool's stored data cannot be read.
              runbook: docs/runbook.md#poolmeterdatadamaged

  - name: one source falls behind, and one stops answering
    interval: 1m
    input_series:
      - {series: 'poolmeter_source_age_seconds{source="late",kind="used"}', values: 0+60x20}
      - {series: 'poolmeter_source_up{source="down",kind="actual"}', values: 1x5 0x20}
      - {series: 'poolmeter_source_age_seconds{source="fine",kind="used"}', values: 60x20}
      - {series: 'poolmeter_source_up{source="fine",kind="used"}', values: 1x5 0 1x20}
    alert_rule_test:
      - {alertname: PoolmeterSourceStale, eval_time: 15m}
      - alertname: PoolmeterSourceStale
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, source: late, kind: used}
            exp_annotations:
              summary: The source late is behind with used CUs.
              runbook: docs/runbook.md#poolmetersourcestale
          - exp_labels: {severity: warning, source: down, kind: actual}
            exp_annotations:
              summary: The source down is behind with actual CUs.
              runbook: docs/runbook.md#poolmetersourcestale

  - name: a forecast is over budget through a change of leader
    interval: 1m
    input_series:
      - {series: 'poolmeter_account_forecast_cost{account="bi",currency="EUR",instance="a"}', values: 120.5x10 stale}
      - {series: 'poolmeter_account_forecast_cost{account="bi",currency="EUR",instance="b"}', values: _x10 120.5x30}
      - {series: 'poolmeter_account_budget{account="bi",currency="EUR"}', values: 100x40}
      - {series: 'poolmeter_account_forecast_cost{account="exact",currency="EUR"}', values: 100x40}
      - {series: 'poolmeter_account_budget{account="exact",currency="EUR"}', values: 100x40}
      - {series: 'poolmeter_account_forecast_cost{account="no budget",currency="EUR"}', values: 900x40}
    alert_rule_test:
      - {alertname: PoolmeterBudgetForecastExceeded, eval_time: 29m}
      - alertname: PoolmeterBudgetForecastExceeded
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, account: bi, currency: EUR}
            exp_annotations:
              summary: bi is forecast to cost 120.50 EUR, which is over its budget.
              runbook: docs/runbook.md#poolmeterbudgetforecastexceeded

  - name: one pool pays on demand all day but for a restart, and one by night
    interval: 5m
    input_series:
      - {series: 'poolmeter_hourly_cost{account="bi",pool="etl",kind="on-demand"}', values: 2x100 stale 2x200}
      - {series: 'poolmeter_hourly_cost{account="bi",pool="night",kind="elastic"}', values: 2x100 0x200}
      - {series: 'poolmeter_hourly_cost{account="bi",pool="night",kind="subscription"}', values: 2x300}
    alert_rule_test:
      - {alertname: PoolmeterSustainedOnDemandSpend, eval_time: 20h}
      - alertname: PoolmeterSustainedOnDemandSpend
        eval_time: 24h
        exp_alerts:
          - exp_labels: {severity: info, account: bi, pool: etl}
            exp_annotations:
              summary: The pool etl has paid on-demand prices around the clock for a day.
              runbook: docs/runbook.md#poolmetersustainedondemandspend

  - name: use that nothing bills lasts in one pool
    interval: 1m
    input_series:
      - {series: 'poolmeter_pool_unbilled_cu{pool="etl"}', values: 4x20}
      - {series: 'poolmeter_pool_unbilled_cu{pool="brief"}', values: 4x5 0x20}
    alert_rule_test:
      - {alertname: PoolmeterUnbilledUse, eval_time: 14m}
      - alertname: PoolmeterUnbilledUse
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, pool: etl}
            exp_annotations:
              summary: The pool etl uses 4 CUs that nothing bills.
              runbook: docs/runbook.md#poolmeterunbilleduse

  - name: subscriptions end in 14 days and 5 minutes, in 30 days, and at once
    interval: 1m
    input_series:
      - {series: 'poolmeter_pool_subscription_expiry_timestamp_seconds{pool="etl"}', values: 1209900x10}
      - {series: 'poolmeter_pool_subscription_expiry_timestamp_seconds{pool="later"}', values: 2592000x10}
      - {series: 'poolmeter_pool_subscription_expiry_timestamp_seconds{pool="over"}', values: 0x10}
    alert_rule_test:
      - {alertname: PoolmeterSubscriptionExpiring, eval_time: 5m}
      - alertname: PoolmeterSubscriptionExpiring
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, pool: etl}
            exp_annotations:
              summary: The subscription of the pool etl ends within 14 days.
              runbook: docs/runbook.md#poolmetersubscriptionexpiring

  - name: a close is held up
    interval: 1m
    input_series:
      - {series: 'poolmeter_month_end_held_up{account="bi",month="2026-03",step="close"}', values: 1x70}
      - {series: 'poolmeter_month_end_held_up{account="brief",month="2026-03",step="export"}', values: 1x30 stale}
    alert_rule_test:
      - {alertname: PoolmeterMonthNotClosed, eval_time: 59m}
      - alertname: PoolmeterMonthNotClosed
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: warning, account: bi, month: 2026-03, step: close}
            exp_annotations:
              summary: The close of 2026-03 for bi is held up.
              runbook: docs/runbook.md#poolmetermonthnotclosed

  - name: one pool is idle, one has a daily job, and one is hardly measured
    interval: 5m
    input_series:
      - {series: 'poolmeter_pool_used_cu{pool="etl"}', values: 1x300}
      - {series: 'poolmeter_pool_used_cu{pool="daily"}', values: 0x100 50 0x200}
      - {series: 'poolmeter_pool_used_cu{pool="unmeasured"}', values: _x250 0x50}
      - {series: 'poolmeter_pool_actual_cu{pool="etl"}', values: 64x300}
      - {series: 'poolmeter_pool_actual_cu{pool="daily"}', values: 64x300}
      - {series: 'poolmeter_pool_actual_cu{pool="unmeasured"}', values: 64x300}
    alert_rule_test:
      - {alertname: PoolmeterPoolIdle, eval_time: 20h}
      - alertname: PoolmeterPoolIdle
        eval_time: 24h
        exp_alerts:
          - exp_labels: {severity: info, pool: etl}
            exp_annotations:
              summary: The pool etl has used less than 5% of its CUs for a day.
              runbook: docs/runbook.md#poolmeterpoolidle

  - name: one queue is full, one has room, and one has nothing
    interval: 1m
    input_series:
      - {series: 'poolmeter_queue_used_cu{pool="etl",queue="full"}', values: 31x40}
      - {series: 'poolmeter_queue_allocated_cu{pool="etl",queue="full"}', values: 32x40}
      - {series: 'poolmeter_queue_used_cu{pool="etl",queue="roomy"}', values: 20x40}
      - {series: 'poolmeter_queue_allocated_cu{pool="etl",queue="roomy"}', values: 32x40}
      - {series: 'poolmeter_queue_used_cu{pool="etl",queue="empty"}', values: 0x40}
      - {series: 'poolmeter_queue_allocated_cu{pool="etl",queue="empty"}', values: 0x40}
    alert_rule_test:
      - {alertname: PoolmeterQueueSaturated, eval_time: 29m}
      - alertname: PoolmeterQueueSaturated
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, pool: etl, queue: full}
            exp_annotations:
              summary: The queue full of the pool etl has filled its allocation for 30 minutes.
              runbook: docs/runbook.md#poolmeterqueuesaturated

  - name: a run never fills
    interval: 1m
    input_series:
      - {series: 'poolmeter_run_status{pool="etl",schedule="noon",status="scaling-out"}', values: 1x9 stale}
      - {series: 'poolmeter_run_status{pool="etl",schedule="noon",status="scale-out-timeout"}', values: _x10 1x5}
    alert_rule_test:
      - {alertname: PoolmeterScaleOutTimeout, eval_time: 9m}
      - alertname: PoolmeterScaleOutTimeout
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, pool: etl, schedule: noon}
            exp_annotations:
              summary: The latest run of noon in the pool etl never got its elastic CUs.
              runbook: docs/runbook.md#poolmeterscaleouttimeout

  - name: one run is stuck scaling in, one ends late, and one just in time
    interval: 1m
    input_series:
      - {series: 'poolmeter_run_status{pool="etl",schedule="stuck",status="scaling-in"}', values: 1x70}
      - {series: 'poolmeter_run_status{pool="etl",schedule="late",status="scaling-in"}', values: 1x60 stale}
      - {series: 'poolmeter_run_status{pool="etl",schedule="late",status="scale-in-timeout"}', values: _x61 1x10}
      - {series: 'poolmeter_run_status{pool="etl",schedule="fine",status="scaling-in"}', values: 1x59 stale}
      - {series: 'poolmeter_run_status{pool="etl",schedule="fine",status="scale-in-succeeded"}', values: _x60 1x10}
    alert_rule_test:
      - {alertname: PoolmeterScaleInTimeout, eval_time: 1h}
      - alertname: PoolmeterScaleInTimeout
        eval_time: 1h5m
        exp_alerts:
          - exp_labels: {severity: warning, pool: etl, schedule: stuck}
            exp_annotations:
              summary: The latest run of stuck in the pool etl took over an hour to scale in.
              runbook: docs/runbook.md#poolmeterscaleintimeout
          - exp_labels: {severity: warning, pool: etl, schedule: late}
            exp_annotations:
              summary: The latest run of late in the pool etl took over an hour to scale in.
              runbook: docs/runbook.md#poolmeterscaleintimeout

  - name: one pool stays too small, and one only lags
    interval: 1m
    input_series:
      - {series: 'poolmeter_pool_actual_cu{pool="etl"}', values: 48x40}
      - {series: 'poolmeter_pool_planned_cu{pool="etl"}', values: 64x40}
      - {series: 'poolmeter_pool_actual_cu{pool="slow"}', values: 48x10 64x30}
      - {series: 'poolmeter_pool_planned_cu{pool="slow"}', values: 64x40}
    alert_rule_test:
      - {alertname: PoolmeterActualDiffersFromPlanned, eval_time: 29m}
      - alertname: PoolmeterActualDiffersFromPlanned
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, pool: etl}
            exp_annotations:
              summary: The pool etl holds 48 CUs, which is not its planned size.
              runbook: docs/runbook.md#poolmeteractualdiffersfromplanned

  - name: one driver keeps failing, and one recovers
    interval: 1m
    input_series:
      - {series: 'poolmeter_driver_up{pool="etl",driver="k8s"}', values: 0x20}
      - {series: 'poolmeter_driver_up{pool="brief",driver="k8s"}', values: 0x3 1x20}
    alert_rule_test:
      - {alertname: PoolmeterDriverFailing, eval_time: 9m}
      - alertname: PoolmeterDriverFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, pool: etl, driver: k8s}
            exp_annotations:
              summary: The driver k8s keeps failing for the pool etl.
              runbook: docs/runbook.md#poolmeterdriverfailing

  - name: a driver pauses
    interval: 1m
    input_series:
      - {series: 'poolmeter_driver_paused{pool="etl",driver="k8s"}', values: 0x4 1}
    alert_rule_test:
      - {alertname: PoolmeterDriverPaused, eval_time: 4m}
      - alertname: PoolmeterDriverPaused
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, pool: etl, driver: k8s}
            exp_annotations:
              summary: The pool etl was changed outside poolmeter, so the driver k8s has paused.
              runbook: docs/runbook.md#poolmeterdriverpaused

  - name: one pool has drifted
    interval: 1m
    input_series:
      - {series: 'poolmeter_catalog_drift{pool="etl",source="dli"}', values: 2x70}
      - {series: 'poolmeter_catalog_drift{pool="fine",source="dli"}', values: 0x70}
    alert_rule_test:
      - {alertname: PoolmeterCatalogDrift, eval_time: 59m}
      - alertname: PoolmeterCatalogDrift
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: warning, pool: etl, source: dli}
            exp_annotations:
              summary: The settings of the pool etl at dli differ from the catalog.
              runbook: docs/runbook.md#poolmetercatalogdrift
