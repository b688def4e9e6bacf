package slack_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
	"reins.dev/reins/internal/people/link"
	"reins.dev/reins/internal/people/slack"
	"reins.dev/reins/internal/text"
	"reins.dev/reins/test/chat"
	"reins.dev/reins/test/harness"
	"reins.dev/reins/test/simulated"
)

const (
	channel, otherChannel = "CSHOP", "COTHER"
	bridgeAccount         = "system:serviceaccount:reins-system:reins-slack"
	hostile               = "<!channel> <@U1> <!subteam^S1> @here <https://a.example|docs> ``` & 磁盘"
)

var (
	ctx                = context.Background()
	cluster, asManager *simulated.Cluster
	modelURL           string
)

func TestTheBridge(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	RunSpecs(t, "The Slack bridge")
}

var _ = BeforeSuite(func() {
	var err error
	cluster, err = simulated.Start()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cluster.Stop)
	asManager, err = cluster.Secure(ctx)
	Expect(err).NotTo(HaveOccurred())
	Expect(cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: harness.SystemNamespace}})).To(Succeed())
	model, err := cluster.Serve(&harness.Model{Script: func(harness.ModelRequest) harness.ModelReply {
		return harness.ModelReply{Text: harness.Stop("Scripted. " + hostile)}
	}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(model.Close)
	modelURL = model.URL
	stop, err := asManager.StartManager(manager.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(stop)
})

func configOf(user string, groups ...string) *rest.Config {
	config := rest.CopyConfig(cluster.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups, UID: "uid-" + user, Extra: map[string][]string{"scopes": {"all"}}}
	return config
}

func deskOf(user string, groups ...string) *desk.Desk {
	d, err := desk.New(configOf(user, groups...))
	Expect(err).NotTo(HaveOccurred())
	return d
}

var _ = Describe("The bridge", func() {
	var (
		workspace        *chat.Slack
		shop, other, cut string
		options          slack.Options
		stop             func()
	)
	start := func() {
		running, cancel := context.WithCancel(ctx)
		stopped, with := make(chan error, 1), options
		go func() { stopped <- slack.Run(running, configOf(bridgeAccount), with) }()
		stop = sync.OnceFunc(func() {
			cancel()
			Expect(<-stopped).To(Succeed())
		})
		DeferCleanup(stop)
		Expect(workspace.Deliver(workspace.Say("UNOBODY", channel, "", "not for the bot"))).To(Succeed())
	}
	object := func(namespace, kind, name, spec string) {
		GinkgoHelper()
		Expect(cluster.ApplyYAML(ctx, namespace, fmt.Sprintf("apiVersion: reins.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: %s", kind, name, spec))).To(Succeed())
	}
	BeforeEach(func() {
		workspace = chat.Start()
		DeferCleanup(workspace.Stop)
		for _, namespace := range []*string{&shop, &other, &cut} {
			var err error
			*namespace, err = cluster.NewNamespace(ctx, "team")
			Expect(err).NotTo(HaveOccurred())
			object(*namespace, "Tool", "scale", `{description: Scales., risk: High, command: [scale, "{{ args.to }}"], targetNamespace: "{{ args.place }}",
  parameters: {properties: {to: {type: string}, place: {type: string, default: ""}}}}`)
			object(*namespace, "Agent", "default", fmt.Sprintf(`{tools: [scale], model: {name: scripted, baseURL: %q}}`, modelURL))
		}
		options = slack.Options{
			BotToken: "bot-" + rand.String(9), AppToken: "app", APIURL: workspace.GetAPIURL(), LinkLife: time.Hour,
			Channels: []slack.Channel{{ID: channel, Namespaces: []string{shop}}, {ID: otherChannel, Namespaces: []string{other}}},
			Manager:  manager.Options{Metrics: server.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)}},
		}
		manifests, err := chat.Manifests(ctx, `{"channels":`+text.JSON(options.Channels)+`}`)
		Expect(manifests, err).NotTo(ContainSubstring("impersonate"))
		Expect(cluster.ApplyYAML(ctx, "", manifests)).To(Succeed())
		Expect(cluster.Grant(ctx, shop, "sam", "on-call")).To(Succeed())
		start()
	})

	shown := func(words string) (found chat.Message) {
		GinkgoHelper()
		Eventually(workspace.Messages).Should(ContainElement(And(HaveField("To", ""), HaveField("Text()", ContainSubstring(words))), &found))
		return found
	}
	// reply delivers an event, and returns what the member alone is told.
	reply := func(event chat.Event) string {
		GinkgoHelper()
		before := len(workspace.Messages())
		Expect(workspace.Deliver(event)).To(Succeed())
		var told chat.Message
		Eventually(func() []chat.Message { return workspace.Messages()[before:] }).Should(ContainElement(HaveField("To", Not(BeEmpty())), &told))
		return told.Text()
	}
	linkWith := func(told string, d *desk.Desk) {
		GinkgoHelper()
		user, err := d.Identity(ctx)
		Expect(err).NotTo(HaveOccurred())
		made, err := link.New(regexp.MustCompile(`kubectl reins link (\S+)`).FindStringSubmatch(told)[1], user, time.Now())
		Expect(err).NotTo(HaveOccurred())
		Expect(d.Create(ctx, made)).To(Succeed())
	}
	linkAs := func(member, user string, groups ...string) {
		GinkgoHelper()
		linkWith(reply(workspace.Say(member, channel, "", "@Reins link")), deskOf(user, groups...))
	}
	request := func(args string) chat.Message {
		GinkgoHelper()
		object(shop, "AgentTask", "fix", `{plan: [{id: web, type: ToolCall, tool: scale, args: `+args+`}, {id: end, type: Stop, message: Scaled.}]}`)
		return shown("Step web needs approval in " + shop)
	}
	approvals := func() []reins.Approval {
		var all reins.ApprovalList
		Expect(cluster.List(ctx, &all, client.InNamespace(shop))).To(Succeed())
		return all.Items
	}
	tasks := func() []reins.AgentTask {
		var all reins.AgentTaskList
		Expect(cluster.List(ctx, &all, client.InNamespace(shop))).To(Succeed())
		return all.Items
	}

	It("keeps an incident in one thread, runs an approved step once, and pings nobody", func() {
		linkAs("USAM", "sam")
		workspace.Throttle(1)
		runs := len(cluster.Runs())
		incident := func(name, plan string) {
			Expect(asManager.ApplyYAML(ctx, shop, fmt.Sprintf(`{apiVersion: reins.dev/v1alpha1, kind: AgentTask, metadata: {name: %s, labels: {reins.dev/incident: i}},
  spec: {plan: %s, alerts: [{labels: {alertname: Down, severity: critical}, annotations: {summary: %q, runbook_url: "https://wiki.example/down"}}]}}`, name, plan, hostile))).To(Succeed())
		}
		incident("first", `[{id: end, type: Stop, outcome: Failed, message: Could not look.}]`)
		root := shown("Down (critical) in " + shop)
		Expect(root.All("url")).To(ConsistOf("https://wiki.example/down"))
		shown("Could not look.")
		incident("down", fmt.Sprintf(`[{id: web, type: ToolCall, tool: scale, args: {to: %[1]q}, reason: %[1]q}, {id: end, type: Stop, message: %[2]q}]`, hostile, "Scaled. "+hostile))
		asked := shown("Step web needs approval")
		Expect(asked.Text()).To(ContainSubstring("scale '" + hostile + "'"))

		click := workspace.Click("USAM", asked, "Approve", "")
		Expect(reply(click)).To(Equal("Step web approved by sam."))
		Expect(workspace.Deliver(click)).To(Succeed())
		Expect(shown("No longer open: approved by sam in Slack")).To(And(HaveField("Timestamp", asked.Timestamp), HaveField("Buttons()", BeEmpty())))
		Expect(reply(workspace.Click("USAM", shown("Scaled."), "Right", ""))).To(Equal("Task down marked right by sam."))
		shown("marked right by sam")
		cleared := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"reins.dev/resolved":"2027-01-04T03:12:00Z"}}}`))
		Expect(asManager.Patch(ctx, &reins.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: shop, Name: "down"}}, cleared)).To(Succeed())
		shown("Alert cleared at 2027-01-04 03:12:00 UTC.")

		Expect(approvals()).To(ConsistOf(HaveField("Spec", And(HaveField("By", "sam"), HaveField("Via", bridgeAccount)))))
		Expect(cluster.Runs()).To(HaveLen(runs + 1))
		for _, m := range workspace.Messages() {
			Expect(m.To != "" || m.Thread == root.Timestamp || m.Timestamp == root.Timestamp).To(BeTrue(), m.Text())
			Expect(m.Summary).NotTo(MatchRegexp("[<@]"))
			Expect(m.All("type")).To(HaveEach(MatchRegexp("^(rich_text.*|text|link|actions|button|plain_text)$")), "nothing that Slack parses for mentions")
		}
	})

	It("approves nothing for an unlinked member, even if their click comes again once they are linked", func() {
		asked := request(`{to: "3"}`)
		click := workspace.Click("USAM", asked, "Approve", "")
		told := reply(click)
		Expect(told).To(ContainSubstring("not linked"))
		linkWith(told, deskOf("sam"))
		Expect(workspace.Deliver(click)).To(Succeed())
		Expect(reply(workspace.Say("USAM", channel, "", "@Reins whoami"))).To(HavePrefix("You act as sam until"))

		By("restarting, which forgets the click and says nothing twice")
		stop()
		before := len(workspace.Messages())
		start()
		Expect(reply(click)).To(ContainSubstring("from before a restart"))
		Expect(approvals()).To(BeEmpty())
		Expect(reply(workspace.Click("USAM", asked, "Deny", ""))).To(Equal("Step web denied by sam."))
		Expect(shown("No longer open: denied by sam").Timestamp).To(Equal(asked.Timestamp))
		Expect(workspace.Messages()[before:]).NotTo(ContainElement(HaveField("Text()", ContainSubstring("needs approval"))))
	})

	It("approves nothing for a member whose rights, link or policy is gone", func() {
		asked := request(`{to: "3"}`)
		approve := func(member string) string { return reply(workspace.Click(member, asked, "Approve", "")) }
		linkAs("USAM", "sam")
		Expect(cluster.Grant(ctx, shop, "sam", "viewer")).To(Succeed())
		Expect(cluster.Delete(ctx, &rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: shop, Name: "sam-on-call"}})).To(Succeed())
		Eventually(deskOf("sam").May).WithArguments(ctx, desk.Right{Verb: "create", Resource: "approvals", Namespace: shop}).Should(MatchError(desk.ErrNotAllowed))
		Expect(approve("USAM")).To(ContainSubstring("you need the verb create on approvals"))

		linkAs("UKIM", "kim", "system:masters")
		Expect(reply(workspace.Say("UKIM", channel, "", "@Reins unlink"))).To(ContainSubstring("no longer linked"))
		Expect(approve("UKIM")).To(ContainSubstring("not linked"))

		stop()
		options.LinkLife = time.Nanosecond
		start()
		Expect(reply(workspace.Say("USAM", channel, "", "@Reins whoami"))).To(ContainSubstring("has expired"))

		Expect(cluster.Delete(ctx, &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: "reins-links"}})).To(Succeed())
		DeferCleanup(func() {
			Expect(cluster.Secure(ctx)).Error().To(Succeed())
			time.Sleep(3 * time.Second) // A link that is made as the policy returns is not trusted.
		})
		Eventually(approve).WithArguments("USAM").Should(ContainSubstring("reins-links is not in force"))
		Expect(approvals()).To(BeEmpty())
	})

	It("approves nothing with a stale button, from another channel, or for a namespace where the member may not", func() {
		linkAs("USAM", "sam")
		stale := request(`{to: "3", place: ` + other + `}`)
		Expect(stale.Text()).To(ContainSubstring("It changes another namespace: " + other))
		Expect(reply(workspace.Click("USAM", stale, "Approve", ""))).To(ContainSubstring("approve on tools/scale in namespace " + other))
		Expect(cluster.Grant(ctx, other, "sam", "approver")).To(Succeed())
		elsewhere := stale
		elsewhere.Channel = otherChannel
		Expect(reply(workspace.Click("USAM", elsewhere, "Approve", ""))).To(ContainSubstring("not set up for namespace"))

		changed := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"command":["drop"]}}`))
		Expect(cluster.Patch(ctx, &reins.Tool{ObjectMeta: metav1.ObjectMeta{Namespace: shop, Name: "scale"}}, changed)).To(Succeed())
		Expect(shown("replaced by a new request").Buttons()).To(BeEmpty())
		Expect(reply(workspace.Click("USAM", stale, "Approve", ""))).To(ContainSubstring("another request"))
		Expect(approvals()).To(BeEmpty())
		Expect(reply(workspace.Click("USAM", shown("Command\ndrop"), "Approve", ""))).To(Equal("Step web approved by sam."))
		Expect(approvals()).To(ConsistOf(HaveField("Spec.TargetNamespace", other)))
	})

	DescribeTable("has no Approve button for a request that it cannot show whole", func(to string) {
		asked := request(fmt.Sprintf(`{to: %q}`, to))
		Expect(asked.Buttons()).To(ConsistOf("Deny"))
		Expect(asked.Text()).To(And(ContainSubstring("kubectl reins show fix -n "+shop), Not(ContainSubstring("hunter22"))))
	}, Entry("too long", strings.Repeat("磁盘 ", 9000)), Entry("with a secret", "postgres://app:hunter22@db"))

	It("asks for a mention, follows up for a reply, answers, cancels and runs again, each once and in the member's name", func() {
		linkAs("USAM", "sam")
		mention := workspace.Say("USAM", channel, "", "@Reins  is <http://web.shop|web.shop> up &amp; 结账 &lt;ok&gt;?")
		Expect(workspace.Deliver(mention)).To(Succeed())
		Expect(workspace.Deliver(mention)).To(Succeed())
		Expect(shown("Scripted.").Thread).To(Equal(mention.Timestamp))
		first := tasks()[0]
		for _, words := range []string{"<@UKIM> can you look?", "Since when?"} {
			Expect(workspace.Deliver(workspace.Say("USAM", channel, mention.Timestamp, words))).To(Succeed())
		}
		Expect(workspace.Deliver(workspace.Say("USAM", channel, "1.2", "a thread of our own"))).To(Succeed())
		Expect(shown("Succeeded: " + shop + "/since-when").Thread).To(Equal(mention.Timestamp))
		Expect(tasks()).To(And(HaveEach(HaveField("Status.StartedBy", "sam")),
			ConsistOf(HaveField("Spec.Input", "is web.shop up & 结账 <ok>?"), HaveField("Spec.About", first.Name))))
		Expect(reply(workspace.Say("USAM", otherChannel, "", "@Reins And here?"))).To(ContainSubstring("create on agenttasks in namespace " + other))
		Expect(reply(workspace.Say("USAM", "CRANDOM", "", "@Reins And here?"))).To(ContainSubstring("not set up for any namespace"))

		object(shop, "AgentTask", "asks", `{plan: [{id: a, type: Ask, message: Which disk}, {id: b, type: Ask, message: "Grow {{ steps.a.stdout }}"}]}`)
		Expect(reply(workspace.Click("USAM", shown("Step a has a question"), "Answer", "data"))).To(Equal("Step a answered by sam."))
		shown("Grow data")
		Expect(reply(workspace.Click("USAM", shown(shop+"/asks, Agent"), "Cancel", ""))).To(ContainSubstring("being cancelled"))
		Expect(workspace.Deliver(workspace.Click("USAM", shown("Cancelled by: sam"), "Again", ""))).To(Succeed())
		Eventually(tasks).Should(HaveLen(4))
	})

	It("shows a task only in the channel of its namespace, whatever the task says", func() {
		for _, namespace := range []string{cut, other} {
			Expect(cluster.ApplyYAML(ctx, namespace, `{apiVersion: reins.dev/v1alpha1, kind: AgentTask, spec: {plan: [{id: q, type: Ask, message: Private}]},
  metadata: {name: q, annotations: {reins.dev/slack: '{"channel":"`+channel+`","thread":"1.2","task":"q"}'}}}`)).To(Succeed())
		}
		shown("Private")
		Expect(workspace.Messages()).To(HaveEach(And(HaveField("Channel", otherChannel), HaveField("Text()", Not(ContainSubstring(cut))))))
	})

	It("lets nobody link an identity but their own", func() {
		sam := deskOf("sam", "team")
		own, err := sam.Identity(ctx)
		Expect(err).NotTo(HaveOccurred())
		for _, forge := range []func(*authenticationv1.UserInfo){
			func(u *authenticationv1.UserInfo) { u.Username = "kim" },
			func(u *authenticationv1.UserInfo) { u.UID = "" },
			func(u *authenticationv1.UserInfo) { u.Groups = append(slices.Clone(u.Groups), "system:masters") },
			func(u *authenticationv1.UserInfo) { u.Extra = nil },
			func(u *authenticationv1.UserInfo) {
				u.Extra = map[string]authenticationv1.ExtraValue{"scopes": {"more"}}
			},
		} {
			user := own
			forge(&user)
			made, err := link.New(link.Key(options.BotToken).Code("USAM", time.Now()), user, time.Now())
			Expect(err).NotTo(HaveOccurred())
			Expect(sam.Create(ctx, made)).To(MatchError(ContainSubstring("must be your own identity")))
		}
		linkWith("kubectl reins link "+link.Key("a guess").Code("UKIM", time.Now()), sam)
		Expect(reply(workspace.Say("UKIM", channel, "", "@Reins whoami"))).To(ContainSubstring("not linked"))
	})

	It("refuses channels that are set up wrongly", func() {
		for want, channels := range map[string][]slack.Channel{
			"no channel":         nil,
			"needs an id":        {{ID: "C1", Namespaces: []string{""}}},
			"can have only one":  {{ID: "C1", Namespaces: []string{"a"}}, {ID: "C2", Namespaces: []string{"a"}}},
			"C1 is listed twice": {{ID: "C1", Namespaces: []string{"a"}}, {ID: "C1", Namespaces: []string{"b"}}},
		} {
			Expect(slack.Run(ctx, cluster.Config, slack.Options{Channels: channels})).To(MatchError(ContainSubstring(want)))
		}
	})
})
