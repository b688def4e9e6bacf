# Health checks for Argo CD. Without them, a task counts as done as soon as it is applied.
#
#   kubectl patch configmap argocd-cm -n argocd --patch-file config/argocd/argocd-cm.yaml
#
# Argo CD runs these without Lua's string library.
data:
  resource.customizations.health.reins.dev_AgentTask: &conditions |
    local status = obj.status or {}
    local health = {status = "Progressing", message = "Waiting for the Reins manager"}
    if status.observedGeneration ~= obj.metadata.generation then
      return health
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status == "True" and condition.type == "Stalled" then
        return {status = "Degraded", message = condition.message}
      end
      if condition.type == "Ready" then
        health.message = condition.message
        if condition.status == "True" then
          health.status = "Healthy"
        elseif status.phase == "WaitingHuman" or condition.reason == "Suspended" then
          health.status = "Suspended"
        end
      end
    end
    return health
  resource.customizations.health.reins.dev_Agent: *conditions
  resource.customizations.health.reins.dev_Approval: *conditions
  resource.customizations.health.reins.dev_Tool: *conditions
  resource.customizations.health.reins.dev_Trigger: *conditions
  # These are records, and have no status.
  resource.customizations.health.reins.dev_Artifact: &record |
    return {status = "Healthy"}
  resource.customizations.health.reins.dev_Session: *record
