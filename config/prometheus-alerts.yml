# An example of alert rules for Prometheus. It assumes a scrape job called trapchess, whose target is status.listen.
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
          summary: Games are not being stored, most likely because the disk is full. `trapchess status` shows the error.
      # Tests the counter itself, because increase() would miss an incident before the first scrape.
      - alert: TrapchessStorageIncident
        expr: trapchess_storage_incidents_total > 0
        labels: {severity: warning}
        annotations:
          summary: Since it started, trapchess has found a deleted or corrupt database, or a corrupt row. See `trapchess status`.
      - alert: TrapchessReloadFailed
        expr: trapchess_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The config file has an error, so the next restart will fail. `trapchess status` shows the error.
      - alert: TrapchessTokenExpiring
        expr: trapchess_token_expiring == 1
        labels: {severity: warning}
        annotations:
          summary: The token expires within 14 days. Create a new one, and restart the bot with it.
      - alert: TrapchessLeftPaused
        expr: trapchess_paused == 1
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: The bot has been paused for six hours, and declines all challenges. Run `trapchess control resume`.
      - alert: TrapchessFallbackMoves
        expr: increase(trapchess_fallback_moves_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: A search failed or ran past its time, so the bot played a fallback move. Report this as a bug, with the position from the log.
      - alert: TrapchessRateLimited
        expr: increase(trapchess_rate_limits_total[1h]) > 3
        labels: {severity: warning}
        annotations:
          summary: The server keeps answering 429 (too many requests). Lower lichess.requests_per_minute.
      - alert: TrapchessLogDropped
        expr: increase(trapchess_log_lines_dropped_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Log lines are being dropped, because stderr is not being read. Check journald, or whichever program reads the log.
