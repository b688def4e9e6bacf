# The Secret holds a custom bot's webhook URL. Give the bot the keyword "Reins", or an IP allow-list; requests are not signed.
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: tells-feishu}
spec:
  notifications:
    - name: feishu
      webhook:
        urlSecretRef: {name: feishu, key: url}
        body:
          msg_type: text
          content: {text: "{{ message.text }}"}
        # Feishu reports errors with HTTP 200.
        successWhen: response.code == 0
