version: "2"
run:
  timeout: 20m
formatters:
  enable: [gofmt]
linters:
  enable: [bodyclose, depguard, errorlint, exhaustive, forbidigo, lll, misspell, nilerr, revive, rowserrcheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path-except: '^(catalog|catalog/civil|meter|scheduler|rating|rating/[a-z]+)/[^/]+\.go$', linters: [forbidigo]}
      - {path: _test\.go$, linters: [forbidigo, depguard]}
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    lll: {line-length: 120, tab-width: 1}
    forbidigo:
      forbid:
        - {pattern: '^time\.(Now|Since|Until|Sleep)$', msg: the root packages take time as an argument}
        - {pattern: '^float(32|64)$', msg: money and billed quantities never pass through a float}
    revive:
      rules:
        - {name: exported}
        - {name: package-comments}
        - {name: var-naming}
        - {name: error-strings}
        - {name: indent-error-flow}
        - {name: receiver-naming}
        - {name: unused-parameter}
    staticcheck:
      dot-import-whitelist: [poolmeter/internal/ledger/ledgertest]
    # The import rule of docs/architecture.md. In each rule the longest matching prefix decides.
    depguard:
      rules:
        pure:
          files: ["**/catalog/**", "**/meter/*.go", "**/scheduler/*.go", "**/rating/**", "**/internal/fleet/**"]
          list-mode: lax
          deny: [{pkg: net}, {pkg: os}, {pkg: database}]
          allow: [net/mail] # It only parses addresses.
        catalog:
          files: ["**/catalog/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
        meter:
          files: ["**/meter/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/internal/cloud
            - poolmeter/internal/secret
        scheduler:
          files: ["**/scheduler/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/internal/cloud
            - poolmeter/internal/secret
            - poolmeter/scheduler$
        cloud:
          files: ["**/internal/cloud/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/internal/cloud
            - poolmeter/internal/secret
        fleet:
          files: ["**/internal/fleet/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/scheduler$
            - poolmeter/rating
            - poolmeter/internal/access
            - poolmeter/internal/fleet
        rating:
          files: ["**/rating/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/scheduler$
            - poolmeter/rating
        exporter:
          files: ["**/exporter/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/scheduler$
            - poolmeter/rating
            - poolmeter/internal/access
            - poolmeter/internal/fleet
            - poolmeter/internal/secret
            - poolmeter/exporter
        leaves:
          files: ["**/sql/**", "**/internal/refusal/**", "**/internal/secret/**"]
          deny: [{pkg: poolmeter}]
        dashboards:
          files: ["**/dashboards/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow: [poolmeter/internal/fleet]
        store:
          files: ["**/internal/store/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/scheduler$
            - poolmeter/rating
            - poolmeter/internal/access
            - poolmeter/internal/fleet
            - poolmeter/sql
            - poolmeter/internal/store/stored
        ledger:
          files: ["**/internal/ledger/**", "!**/ledgertest/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/scheduler$
            - poolmeter/rating
            - poolmeter/internal/access
            - poolmeter/internal/fleet
            - poolmeter/meter/usagefile # for uploads, which are read again at each step
            - poolmeter/internal/store
            - poolmeter/internal/ledger
        demo:
          files: ["**/internal/demo/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/meter/usagefile
            - poolmeter/scheduler$
            - poolmeter/internal/ledger
            - poolmeter/internal/daemon
        daemon:
          files: ["**/internal/daemon/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/scheduler$
            - poolmeter/rating
            - poolmeter/internal/access
            - poolmeter/internal/fleet
            - poolmeter/internal/ledger
            - poolmeter/internal/daemon
        http:
          files: ["**/internal/api/**", "**/internal/console/**"]
          list-mode: lax
          deny: [{pkg: poolmeter}]
          allow:
            - poolmeter/internal/console/chart
            - poolmeter/internal/refusal
            - poolmeter/catalog
            - poolmeter/meter$
            - poolmeter/scheduler$
            - poolmeter/rating
            - poolmeter/internal/access
            - poolmeter/internal/fleet
            - poolmeter/meter/usagefile
            - poolmeter/exporter/report
            - poolmeter/exporter/invoicefile
            - poolmeter/internal/ledger
            - poolmeter/internal/httperror
            - poolmeter/internal/signon
