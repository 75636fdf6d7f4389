// Command bench times Joinery beside its peers, and prints the tables of
// docs/performance.md. It runs on Linux, and sends traffic only to loopback.
//
//	go -C bench run . [SECTION...]
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	checkout = must(filepath.Abs(".."))
	work     string
	rounds   = flag.Int("rounds", 5, "runs of each measurement, of which the median counts")
	keep     = flag.String("work", "", "a `folder` in which to keep, and reuse, programs and data")
)

var sections = []struct {
	name string
	run  func()
}{
	{"generate", generating}, {"itemtypes", itemtypes}, {"serve", serving}, {"startup", startup},
	{"records", records}, {"mongo", mongo}, {"interfaces", interfaces}, {"okf", okf}, {"soak", soak},
}

func main() {
	flag.Parse()
	work = *keep
	if work == "" {
		work = must(os.MkdirTemp("", "joinery-bench-"))
		defer os.RemoveAll(work)
	}
	check(os.MkdirAll(work, 0o755))
	defer stopAll()
	for _, section := range sections {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), section.name) {
			fmt.Printf("\n## %s\n\n", section.name)
			section.run()
			stopAll()
		}
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// env returns a variable that the section needs.
func env(name string) string {
	if os.Getenv(name) == "" {
		panic(name + " is not set; see docs/performance.md")
	}
	return os.Getenv(name)
}

func corpus(path string) string { return filepath.Join(env("JOINERY_CORPUS"), path) }

func heading(cells ...string) {
	fmt.Printf("| %s |\n|%s\n", strings.Join(cells, " | "), strings.Repeat("---|", len(cells)))
}

func row(format string, cells ...any) { fmt.Printf("| "+format+" |\n", cells...) }

// medians takes turns between the measurements, so that a drift in the machine's
// speed falls on all alike, and returns the median of each figure of each.
func medians(measurements ...func() (float64, float64)) (first, second []float64) {
	samples := make([][2][]float64, len(measurements))
	for range *rounds {
		for i, measure := range measurements {
			a, b := measure()
			samples[i] = [2][]float64{append(samples[i][0], a), append(samples[i][1], b)}
		}
	}
	for _, s := range samples {
		first, second = append(first, median(s[0])), append(second, median(s[1]))
	}
	return first, second
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
