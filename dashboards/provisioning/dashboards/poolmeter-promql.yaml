apiVersion: 1
providers:
  - name: poolmeter-promql
    type: file
    folder: poolmeter (PromQL)
    options:
      path: /etc/grafana/poolmeter/promql
