apiVersion: 1
datasources:
  - name: poolmeter
    uid: poolmeter-promql
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9747
    jsonData:
      httpMethod: POST
      timeInterval: 1m
      # The ledger has no rules for Grafana's alerting pages to list.
      manageAlerts: false
      httpHeaderName1: Authorization
    secureJsonData:
      # A token with the role read, from Grafana's environment. For a file, write: Bearer $__file{/path/to/token}
      httpHeaderValue1: Bearer $POOLMETER_TOKEN
