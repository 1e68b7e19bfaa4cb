# SPDX-License-Identifier: GPL-2.0
#
# For `promtool test rules`: each rule holds when it should, and not before or after.
rule_files:
  - ../../scripts/prometheus/pwrtrace-rules.yml
group_eval_order: [pwrtrace-queries, pwrtrace-alerts]

tests:
  - interval: 1m
    input_series:
      - series: pwrtrace_last_storm_timestamp_seconds{instance="a",object="poll",owner="x",module="m",armed_by="f"}
        values: 0x30
      - series: pwrtrace_last_storm_timestamp_seconds{instance="a",object="poll",owner="y",module="m",armed_by="f"}
        values: 0x30
      - series: pwrtrace_last_storm_timestamp_seconds{instance="b",object="poll",owner="x",module="m",armed_by="f"}
        values: 0x30
      - series: pwrtrace_last_storm_timestamp_seconds{instance="c",object="poll",owner="x",module="m",armed_by="f"}
        values: _x20 1200x10
      - series: pwrtrace_last_storm_timestamp_seconds{instance="d",object="poll",owner="x",module="m",armed_by="f"}
        values: -90000x30
    alert_rule_test:
      - { eval_time: 18m, alertname: TimerStorm }
      - { eval_time: 18m, alertname: TimerStormOnManyHosts }
      - eval_time: 22m
        alertname: TimerStorm
        exp_alerts:
          - exp_labels: { severity: info, instance: c, object: poll, owner: x, module: m, armed_by: f }
            exp_annotations: { summary: poll of x stormed on c }
      - eval_time: 22m
        alertname: TimerStormOnManyHosts
        exp_alerts:
          - exp_labels: { severity: warning, object: poll, module: m, armed_by: f }
            exp_annotations: { summary: poll in m stormed on 3 hosts }

  - interval: 1m
    input_series:
      - { series: 'pwrtrace_storm_active{instance="a"}', values: 1x30 }
      - { series: 'pwrtrace_storm_active{instance="b"}', values: 1x10 0x19 }
      - { series: 'pwrtrace_snapshot_failures_total{instance="a"}', values: 2x10 3x19 }
      - { series: 'pwrtrace_update_timestamp_seconds{instance="a"}', values: 0+60x30 }
      - { series: 'pwrtrace_update_timestamp_seconds{instance="b"}', values: 0x30 }
      - { series: 'pwrtrace_wakeups_total{instance="a"}', values: 0+24000x30 }
      - { series: 'pwrtrace_cpus{instance="a"}', values: 4x30 }
      - { series: 'pwrtrace_timer_expiries_per_second{instance="a",object="poll"}', values: 30x30 }
      - { series: 'pwrtrace_timer_expiries_per_second{instance="b",object="poll"}', values: 12x30 }
    alert_rule_test:
      - { eval_time: 9m, alertname: TimerStormLasts }
      - { eval_time: 9m, alertname: PwrtraceCannotSave }
      - { eval_time: 9m, alertname: PwrtraceStale }
      - eval_time: 20m
        alertname: TimerStormLasts
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: A timer storm continues on a }
      - eval_time: 20m
        alertname: PwrtraceCannotSave
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: pwrread watch cannot save on a; its log says why }
      - eval_time: 20m
        alertname: PwrtraceStale
        exp_alerts:
          - exp_labels: { severity: warning, instance: b }
            exp_annotations: { summary: pwrread watch no longer updates its metrics on b }
    promql_expr_test:
      - expr: instance:pwrtrace_wakeups_per_cpu:rate15m
        eval_time: 20m
        exp_samples:
          - { labels: 'instance:pwrtrace_wakeups_per_cpu:rate15m{instance="a"}', value: 100 }
      - expr: culprit:pwrtrace_timer_expiries_per_second:sum
        eval_time: 20m
        exp_samples:
          - { labels: 'culprit:pwrtrace_timer_expiries_per_second:sum{object="poll"}', value: 42 }
