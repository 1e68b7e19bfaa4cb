# SPDX-License-Identifier: GPL-2.0
#
# Prometheus rules for the metrics of `pwrread watch --metrics`. Name this file under rule_files.
groups:
  - name: pwrtrace-queries
    rules:
      # The worst hosts: topk(10, instance:pwrtrace_wakeups_per_cpu:rate15m)
      - record: instance:pwrtrace_wakeups_per_cpu:rate15m
        expr: rate(pwrtrace_wakeups_total[15m]) / pwrtrace_cpus

      # The culprit common to many: topk(10, culprit:pwrtrace_storm_hosts:count1d)
      - record: culprit:pwrtrace_storm_hosts:count1d
        expr: |
          count by (object, module, armed_by) (
            max by (instance, object, module, armed_by) (pwrtrace_last_storm_timestamp_seconds)
              > time() - 86400
          )

      # What fires most in the whole fleet, storm or not.
      - record: culprit:pwrtrace_timer_expiries_per_second:sum
        expr: sum by (object, module, armed_by) (pwrtrace_timer_expiries_per_second)

  - name: pwrtrace-alerts
    rules:
      - alert: TimerStorm
        expr: time() - pwrtrace_last_storm_timestamp_seconds < 900
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.object }} of {{ $labels.owner }} stormed on {{ $labels.instance }}"

      - alert: TimerStormLasts
        expr: pwrtrace_storm_active == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A timer storm continues on {{ $labels.instance }}"

      - alert: TimerStormOnManyHosts
        expr: culprit:pwrtrace_storm_hosts:count1d >= 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.object }} in {{ $labels.module }} stormed on {{ $value }} hosts"

      - alert: PwrtraceCannotSave
        expr: increase(pwrtrace_snapshot_failures_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: "pwrread watch cannot save on {{ $labels.instance }}; its log says why"

      - alert: PwrtraceStale
        expr: time() - pwrtrace_update_timestamp_seconds > 600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "pwrread watch no longer updates its metrics on {{ $labels.instance }}"
