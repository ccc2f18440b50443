apiVersion: 1
providers:
  - name: poolmeter-timescaledb
    type: file
    folder: poolmeter (TimescaleDB)
    options:
      path: /etc/grafana/poolmeter/timescaledb
