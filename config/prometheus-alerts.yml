# An example of alert rules for Prometheus. It assumes a scrape job called trapchess, aimed at status.listen.
groups:
  - name: trapchess
    rules:
      - alert: TrapchessDown
        expr: up{job="trapchess"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The process is not running, or does not answer. See `systemctl status trapchess`.
      - alert: TrapchessDisconnected
        expr: trapchess_connected == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The bot cannot reach its server. `trapchess status` says why.
      - alert: TrapchessCannotStore
        expr: trapchess_records_failing == 1 or trapchess_server_storage_failing == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Games are not being stored. Most likely the disk is full.
      # On the count itself, since an incident at the start comes before the first scrape.
      - alert: TrapchessStorageIncident
        expr: trapchess_storage_incidents_total > 0
        labels: {severity: warning}
        annotations:
          summary: Since the start, a database was found deleted or damaged, or a row spoilt. See `trapchess status`.
      - alert: TrapchessReloadFailed
        expr: trapchess_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The config file is broken, so the next restart will fail.
      - alert: TrapchessTokenExpiring
        expr: trapchess_token_expiring == 1
        labels: {severity: warning}
        annotations:
          summary: The token expires within 14 days.
      - alert: TrapchessLeftPaused
        expr: trapchess_paused == 1
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: The bot has declined all challenges for six hours. Run `trapchess control resume`.
      - alert: TrapchessFallbackMoves
        expr: increase(trapchess_fallback_moves_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: A search failed or overran. The log has the position.
      - alert: TrapchessRateLimited
        expr: increase(trapchess_rate_limits_total[1h]) > 3
        labels: {severity: warning}
        annotations:
          summary: The server keeps answering 429. Lower challenges.max_games.
      - alert: TrapchessLogDropped
        expr: increase(trapchess_log_lines_dropped_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Whatever should read the log has stopped.
