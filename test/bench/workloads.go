package main

import "fmt"

// An image is where a Tool's steps run. Any but the toolbox needs an init container.
type image struct{ name, reference string }

const busybox = "busybox:1.35"

var images = []image{{"toolbox", ""}, {"own", busybox}}

// A workload is tasks of one shape, as Reins, the floor and Argo each run them.
type workload struct {
	name  string
	tasks int
	steps []step
	// goal is the most that Reins should take, in floors; zero for the shapes that have none.
	goal float64
	// runs is the default number of runs on the toolbox, if more than one.
	runs int
	// quota is how many pods may exist at once, if limited.
	quota int
	// unattended makes the floor plain Jobs that wait for no input, and ignore their order.
	unattended bool
}

type step struct {
	id     string
	after  []string
	script string
	// check comes before the script in Reins alone, which carries files between steps.
	check string
	// template tells apart Tools whose pods differ.
	template int
}

const echo = "echo done"

func workloads() []workload {
	return []workload{
		{name: "one", tasks: 1, steps: apart(1), goal: 1.4, runs: 3},
		{name: "chain", tasks: 1, steps: chained(apart(10)), goal: 1.35, runs: 3},
		{name: "parallel", tasks: 1, steps: apart(20), goal: 1.3, runs: 3},
		{name: "burst", tasks: 50, steps: chained(apart(2)), goal: 1.15, unattended: true},
		{name: "diamonds", tasks: 1, steps: each(apart(9), func(i int, s *step) {
			// Two diamonds, each three wide, that share step 4.
			switch {
			case i%4 != 0:
				s.after = []string{id(i / 4 * 4)}
			case i > 0:
				s.after = []string{id(i - 3), id(i - 2), id(i - 1)}
			}
		})},
		{name: "mixed", tasks: 1, steps: each(chained(apart(8)), func(i int, s *step) { s.template = i % 4 })},
		{name: "output", tasks: 1, steps: each(chained(apart(5)), func(_ int, s *step) {
			s.script = "head -c 786000 /dev/urandom | base64 -w 0" // just under 1 MiB, and it does not compress
		})},
		{name: "files", tasks: 1, steps: each(chained(apart(5)), func(i int, s *step) {
			s.script = "head -c 262144 /dev/urandom >" + s.id
			if i > 0 {
				s.check = "test -s " + id(i-1) + " && "
			}
		})},
		{name: "uneven", tasks: 1, steps: each(apart(9), func(i int, s *step) {
			// Three chains, each with its slow step in another place.
			s.script = []string{"sleep 1.5", "sleep 0.3", echo}[(i+i/3)%3]
			if i%3 > 0 {
				s.after = []string{id(i - 1)}
			}
		})},
		{name: "quota", tasks: 2, steps: chained(apart(3)), quota: 3},
	}
}

func id(i int) string { return fmt.Sprint("s", i) }

func apart(n int) []step {
	return each(make([]step, n), func(i int, s *step) { s.id, s.script = id(i), echo })
}

func chained(steps []step) []step {
	each(steps[1:], func(i int, s *step) { s.after = []string{id(i)} })
	return steps
}

func each(steps []step, change func(int, *step)) []step {
	for i := range steps {
		change(i, &steps[i])
	}
	return steps
}
