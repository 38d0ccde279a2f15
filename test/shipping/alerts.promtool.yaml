# For `promtool test rules`.
rule_files: [../../monitoring/alerts.yaml]
tests:
  - name: steady traffic, with a constant backlog, raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="postrider"}', values: 1x60 }
      - { series: 'postrider_channel_links{job="postrider", channel="a"}', values: 1x60 }
      - { series: 'postrider_queue{job="postrider", priority="high"}', values: 2x60 }
      - { series: 'postrider_workflow_backlog{job="postrider"}', values: 5x60 }
      - { series: 'postrider_messages_accepted_total{job="postrider"}', values: 0+100x60 }
      - { series: 'postrider_parts_total{job="postrider"}', values: 0+100x60 }
      - { series: 'postrider_messages_delivered_total{job="postrider"}', values: 0+100x60 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 50m, exp_samples: [] }

  - name: with only the API running, the wire and the workflows are both missed
    interval: 1m
    input_series:
      - { series: 'up{job="postrider"}', values: 1x60 }
      - { series: 'postrider_channel_links{job="postrider", channel="a"}', values: 0x60 }
      - { series: 'postrider_queue{job="postrider", priority="high"}', values: 1+100x60 }
      - { series: 'postrider_workflow_backlog{job="postrider"}', values: 1+100x60 }
      - { series: 'postrider_messages_accepted_total{job="postrider"}', values: 9000+100x60 }
      - { series: 'postrider_parts_total{job="postrider"}', values: 9000x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - { labels: '{alertname="PostriderNoChannel"}', value: 1 }
          - { labels: '{alertname="PostriderUrgentStuck"}', value: 1 }
          - { labels: '{alertname="PostriderWorkflowsStalled"}', value: 1 }

  - name: one copy of the API is enough
    interval: 1m
    input_series:
      - { series: 'up{job="postrider", instance="a"}', values: 0x60 }
      - { series: 'up{job="postrider", instance="b"}', values: 1x20 0x40 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 15m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{ labels: '{alertname="PostriderDown"}', value: 1 }]
