# Prometheus alert rules, for a scrape job named postrider. Every copy of the API gives the same postrider_ figures,
# so the rules take their maximum and never their sum.
groups:
  - name: postrider
    rules:
      - alert: PostriderDown
        expr: absent(up{job="postrider"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No copy of the API gives its figures. It is down, or its database is.

      - alert: PostriderNoChannel
        expr: sum by (job) (max by (job, channel) (postrider_channel_links)) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No channel has a link, so nothing is sent, not even the texts to the duty numbers.

      - alert: PostriderChannelDown
        expr: max by (job, channel) (postrider_channel_state{state="down"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'Channel {{ $labels.channel }} has no link.'

      - alert: PostriderUrgentStuck
        expr: >-
          max by (job) (min_over_time(postrider_queue{priority="high"}[5m])) > 0
          and max by (job) (increase(postrider_parts_total[5m])) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $value }} urgent messages wait, and nothing has been submitted for 5 minutes.'

      - alert: PostriderNoDeliveries
        expr: >-
          max by (job) (increase(postrider_parts_total[30m])) > 100
          and max by (job) (increase(postrider_messages_delivered_total[30m])) == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Messages are submitted, and none has been confirmed for 30 minutes.

      # Postrider's own alerts come from a worker, so only a rule out here can tell that there is none.
      - alert: PostriderWorkflowsStalled
        expr: >-
          max by (job) (min_over_time(postrider_workflow_backlog[15m])) > 0
          and max by (job) (increase(postrider_messages_accepted_total[15m]) - delta(postrider_workflow_backlog[15m])) < 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No workflow has started for 15 minutes, so resends wait. The workers are down, or Temporal is.

      - alert: PostriderHeldAfterRestore
        expr: max by (job) (postrider_alerts_open{kind="restored"}) > 0
        labels: { severity: critical }
        annotations:
          summary: The database was restored, and its unfinished work waits for an operator. Run `postrider restored`.

      - alert: PostriderAlert
        expr: max by (job, kind) (postrider_alerts_open{kind!~"restored|channel_down"}) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: 'Postrider has an open alert of the kind {{ $labels.kind }}. See GET /v1/alerts.'
