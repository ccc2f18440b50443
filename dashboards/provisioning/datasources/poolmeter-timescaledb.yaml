apiVersion: 1
datasources:
  - name: poolmeter SQL
    uid: poolmeter-timescaledb
    type: grafana-postgresql-datasource
    url: 127.0.0.1:5432
    # A role with only the rights of grants.sql: anyone who can see a dashboard can run any query as this role.
    user: grafana
    jsonData:
      database: poolmeter
      # For a server on another host, use verify-full.
      sslmode: disable
      postgresVersion: 1500
      timeInterval: 1m
    secureJsonData:
      # From Grafana's environment. For a file, write: $__file{/path/to/password}
      password: $POOLMETER_SQL_PASSWORD
