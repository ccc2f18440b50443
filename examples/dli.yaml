# The daemon's config for Huawei Cloud DLI. See docs/dli.md.
sources:
  - name: huawei
    dli:
      endpoint: https://dli.cn-north-4.myhuaweicloud.com
      project_id: 0123456789abcdef0123456789abcdef
      access_key_file: access.key
      secret_key_file: secret.key
      # Bills the shared default queue, once this account has a scan_price in the catalog.
      # scans: {account: default, team_tag: team}

# It serves the pools whose catalog entry says "driver: huawei", and no others.
drivers:
  - name: huawei
    dry_run: true
    dli:
      endpoint: https://dli.cn-north-4.myhuaweicloud.com
      project_id: 0123456789abcdef0123456789abcdef
      access_key_file: access.key
      secret_key_file: secret.key
