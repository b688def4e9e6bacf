# Alertmanager's side. The file holds the same token as the Secret that the Trigger names.
route:
  receiver: reins
  group_by: [alertname, namespace]
receivers:
  - name: reins
    webhook_configs:
      - url: http://reins-receiver.reins-system/alertmanager/shop/pages
        send_resolved: true
        max_alerts: 1000
        http_config:
          authorization:
            credentials_file: /etc/alertmanager/secrets/reins/token
