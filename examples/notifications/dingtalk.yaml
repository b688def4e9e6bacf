# The Secret holds a custom robot's webhook URL. Give the robot the keyword "Reins", or an IP allow-list; requests are not signed.
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: tells-dingtalk}
spec:
  notifications:
    - name: dingtalk
      webhook:
        urlSecretRef: {name: dingtalk, key: url}
        body:
          msgtype: text
          text: {content: "{{ message.text }}"}
        # DingTalk reports errors with HTTP 200.
        successWhen: response.errcode == 0
