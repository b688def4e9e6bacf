package registry_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/engine/registry"
)

func compile(t *testing.T, fields string) (*registry.Tool, error) {
	t.Helper()
	if !strings.Contains(fields, "parameters:") {
		fields += `, parameters: {properties: {x: {}, count: {type: integer, default: 5}, maybe: {type: string}}}`
	}
	var spec reins.ToolSpec
	if err := yaml.UnmarshalStrict([]byte("{risk: Low, "+fields+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	return registry.Compile("tool", spec)
}

func TestWhereTemplatesMayStand(t *testing.T) {
	const x = `"{{ args.x }}"`
	for command, allowed := range map[string]bool{
		`sh, -c, X`: false, `/bin/bash, -euc, X`: false, `bash, -o, pipefail, -c, X`: false, `sh, -e, -o, errexit, -c, --, X`: false,
		`sh, X`: false, `env, X`: false, `env, sh, X`: false, `timeout, "5", busybox, sh, -c, X`: false,
		`python3.12, -u, -c, X`: false, `perl, -e, "1;", -e, X`: false, `node, --eval, X`: false, `awk, X`: false,
		`env, A=1, X`: false, `timeout, "5", X`: false, `awk, -F, ":", X`: false, `perl, -I, lib, "-e{{ args.x }}"`: false,
		`awk, -v, "x={{ args.x }}", "{print x}"`: true, `env, "A={{ args.x }}", run`: true, `timeout, "5", dig, X`: true,
		`kubectl, exec, web, --, sh, -c, X`: false, `bash, -c, -o, pipefail, X`: false, `bash, -ceuo, pipefail, X`: false,
		`sh, -c, +e, X`: false, `bash, -o, pipefail, X`: false, `bash, -ceuo, pipefail, 'echo "$1"', bash, X`: true,
		`su, -c, X`: false, `su, app, -lc, X`: false, `su, "--command={{ args.x }}"`: false, `su, -s, X, app`: false, `runuser, app, -c, X`: false,
		`kubectl, exec, web, --, su, -c, X`: false, `flock, /tmp/lock, -c, X`: false, `flock, /tmp/lock, X`: false, `su, X, -c, id`: true,
		`ssh, host, X`: false, `ssh, -p, "22", host, ls, -l, X`: false, `ssh, host, grep, -e, X`: false, `sudo, ssh, host, --, cat, X`: false,
		`ssh, -o, X, host`: false, `ssh, -o, "ProxyCommand=nc {{ args.x }}", host`: false, `ssh, "-oProxyCommand={{ args.x }}", host`: false,
		`ssh, X, uptime`: true, `ssh, -p, X, host, uptime`: true, `ssh, -o, "User={{ args.x }}", host, uptime`: true, `grep, ssh, log, X`: true,
		`xargs, X`: false, `xargs, -I, "{}", X`: false, `xargs, -rn, "1", X`: false, `xargs, -n1, sh, -c, X`: false, `xargs, -n, X, echo`: true, `xargs, grep, X`: true,
		`sudo, -u, app, X`: false, `sudo, -u, X, id`: true, `chroot, /host, X`: false, `timeout, -s, KILL, "5", X`: false, `timeout, X, dig`: true,
		`env, -S, X`: false, `env, "-S{{ args.x }}", run`: false, `env, -u, HOME, X`: false, `watch, -n, "1", ls, X`: false, `watch, -n, X, ls`: true,

		`sh, -c, 'echo "$1"', sh, X`: true, `python3, -c, "import sys", X`: true, `python3, run.py, X`: true,
		`kubectl, describe, node, X`: true, `grep, -e, X`: true, `wc, -c, X`: true,
	} {
		if _, err := compile(t, "command: ["+strings.Replace(command, "X", x, 1)+"]"); (err == nil) != allowed {
			t.Errorf("[%s]: allowed is %t, and the error is %v", command, allowed, err)
		}
	}
}

func TestInvalidTools(t *testing.T) {
	for fields, fault := range map[string]string{
		`command: [echo, "{{ args.typo }}"]`:                                            "args.typo is not in parameters",
		`command: [echo, "{{ (args['typo']) }}"]`:                                       "args.typo is not in parameters",
		`command: [echo], verify: [echo, "{{ steps.a }}"]`:                              "verify: expression",
		`script: "echo {{ args.x }}"`:                                                   "$ARG_NAME",
		`script: x, parameters: {properties: {a-b: {}, a_b: {}}}`:                       "one variable",
		`command: [echo], sandbox: {image: "{{ args.x }}"}`:                             "sandbox cannot hold a template",
		`command: [echo], sandbox: {resources: {limits: {memory: "0"}}}`:                "above zero",
		`command: [echo], parameters: {type: array}`:                                    `must be "object"`,
		`command: [echo], parameters: {properties: {a: {type: text}}}`:                  `parameters: properties.a.type is "text": use string`,
		`command: [echo], parameters: {properties: {b: {type: int}, a: {type: float}}}`: `parameters: properties.a.type is "float": use number`,
		`command: [echo], parameters: {properties: {a: {type: [string, Bool]}}}`:        `properties.a.type.1 is "Bool": use boolean`,
		`command: [echo], parameters: {properties: {a: {items: {type: date}}}}`:         `properties.a.items.type is "date": use string, number`,
		`command: [echo], parameters: {properties: {a: string}}`:                        `properties.a is "string": write {type: string}`,
		`command: [echo], parameters: {properties: {a: {required: true}}}`:              "properties.a.required is true: list",
		`command: [echo], parameters: {properties: {a: {minimum: "1"}}}`:                `parameters: properties.a.minimum is "1": got string, want number`,
		`command: [echo], parameters: {properties: {a: {$ref: "file:///schema.json"}}}`: "no URLLoader",
	} {
		_, err := compile(t, fields)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(fault)), fields)
	}
}

func TestBind(t *testing.T) {
	const echo = `command: [echo, "{{ args.x }}"]`
	for _, tc := range []struct{ fields, args, want, fault string }{
		{fields: `command: [run, "n={{ args.count + 1 }}", "{{ args.maybe }}", "{{ args.x }}"]`, args: `{"x": "a b; $(id)", "maybe": null}`, want: "run|n=6||a b; $(id)"},
		{fields: echo, args: `{"x": [1, "<"]}`, want: `echo|[1,"<"]`},
		{fields: echo, args: `{"x": 9007199254740993}`, want: "echo|9007199254740993"},
		{fields: echo, args: `{"x": -1}`, want: "echo|-1"},
		{fields: echo, args: `{"x": "--all"}`, fault: "option"},
		{fields: `command: [echo, "{{ args.maybe }}{{ args.x }}"]`, args: `{"x": "-n"}`, fault: "option"},
		{fields: echo + `, allowLeadingDash: true`, args: `{"x": "-n"}`, want: "echo|-n"},
		{fields: `command: [echo, "--name={{ args.x }}", --, "{{ args.x }}"]`, args: `{"x": "-n"}`, want: "echo|--name=-n|--|-n"},
		{fields: echo, args: `{"x": "a\u0000"}`, fault: "NUL"},
		{fields: echo, args: `{"x": "` + strings.Repeat("x", 140_000) + `"}`, fault: "140000 bytes, and the kernel's limit is 131072"},
		{fields: echo, args: `{"y": 1}`, fault: "'y' not allowed"},
		{fields: `script: "a\r\nb"`, args: `{"x": {"k": 1}}`, want: `sh|-ec|a` + "\n" + `b|ARG_COUNT=5|ARG_MAYBE=|ARG_X={"k":1}`},
		{fields: `mcp: {tool: greet, command: [server]}`, args: `{}`, want: "/reins/bin/reins-tool|mcp|--tool|greet|--|server"},
	} {
		g := NewWithT(t)
		tool, err := compile(t, tc.fields)
		g.Expect(err).NotTo(HaveOccurred())
		var args registry.Args
		g.Expect(json.Unmarshal([]byte(tc.args), &args)).To(Succeed())
		call, err := tool.Bind(args)
		if tc.fault != "" {
			g.Expect(err).To(MatchError(ContainSubstring(tc.fault)))
		} else {
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(strings.Join(append(call.Command, call.Env...), "|")).To(Equal(tc.want))
		}
	}
}

func TestASchemaWithNoPropertiesIsNormalised(t *testing.T) {
	tool, err := compile(t, `command: [uptime], parameters: {type: object}`)
	NewWithT(t).Expect(tool, err).To(HaveField("Parameters", MatchJSON(`{"type": "object", "properties": {}, "additionalProperties": false}`)))
}
