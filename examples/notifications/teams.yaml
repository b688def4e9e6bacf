# The Secret holds the URL of a Teams workflow that posts webhook requests to a channel.
apiVersion: reins.dev/v1alpha1
kind: Agent
metadata: {name: tells-teams}
spec:
  notifications:
    - name: teams
      webhook:
        urlSecretRef: {name: teams, key: url}
        body:
          type: message
          attachments:
            - contentType: application/vnd.microsoft.card.adaptive
              content:
                type: AdaptiveCard
                version: "1.4"
                # A TextRun, unlike a TextBlock, is not read as Markdown.
                body: >-
                  {{ message.text.split("\n").filter(line, line != "").map(line,
                  {"type": "RichTextBlock", "spacing": "None", "inlines": [{"type": "TextRun", "text": line}]}) }}
