package main

import (
	_ "embed"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
)

//go:embed grammar.txt
var grammarText string

//go:embed object.json
var objectText []byte

var hole = regexp.MustCompile(`<[a-z]+>`)

// grammar has the forms of each type, such as "<int> + <int>" for "<int>". A leaf has no hole.
type grammar struct {
	*rand.Rand
	types            []string
	leaves, branches map[string][]string
}

func readGrammar(seed uint64) *grammar {
	g := &grammar{rand.New(rand.NewPCG(seed, 0)), nil, map[string][]string{}, map[string][]string{}}
	for line := range strings.Lines(grammarText) {
		of, forms, found := strings.Cut(strings.TrimSpace(line), " = ")
		if !found || strings.HasPrefix(line, "#") {
			continue
		}
		if !slices.Contains(g.types, of) {
			g.types = append(g.types, of)
		}
		for form := range strings.SplitSeq(forms, " ; ") {
			if hole.MatchString(form) {
				g.branches[of] = append(g.branches[of], form)
			} else {
				g.leaves[of] = append(g.leaves[of], form)
			}
		}
	}
	return g
}

func (g *grammar) pick(choices []string) string { return choices[g.IntN(len(choices))] }

// expression makes one of this type. Now and then a part has another type, or shows its type only at run time.
func (g *grammar) expression(of string, depth int) string {
	forms := g.branches[of]
	if len(forms) == 0 || depth <= 0 && len(g.leaves[of]) > 0 {
		return g.pick(g.leaves[of])
	}
	if depth > 0 && g.IntN(8) == 0 {
		forms = g.branches["<any>"]
	}
	form := strings.ReplaceAll(g.pick(forms), "<same>", of)
	return hole.ReplaceAllStringFunc(form, func(part string) string {
		below := depth - 1 - g.IntN(2)
		switch chance := g.IntN(100); {
		case chance < 1:
			return "(" + g.expression(g.anyType(), below) + ")"
		case chance < 5 || part == "<any>":
			return "dyn(" + g.expression(g.anyType(), below) + ")"
		case chance < 12:
			return "dyn(" + g.expression(part, below) + ")"
		}
		return "(" + g.expression(part, below) + ")"
	})
}

func (g *grammar) anyType() string { return g.pick(g.types[1:]) }

// generate writes the documents, and then so many different expressions.
func generate(seed uint64, count int, write func(any)) {
	var object map[string]any
	check(json.Unmarshal(objectText, &object))
	documents := map[string]any{"object": object, "oldObject": nil}
	write(documents)

	g, seen := readGrammar(seed), map[string]bool{}
	for len(seen) < count {
		source := g.expression(g.pick([]string{"<bool>", "<int>", "<string>", g.anyType(), g.anyType()}), 1+g.IntN(4))
		ending, cost := inKubernetes(source, documents)
		if seen[source] || ending == nil {
			continue
		}
		seen[source] = true
		found := testCase{Source: source, Ending: ending, Cost: cost}
		// Only a loop over a map binds k. Go visits the keys in a random order, so it may stop sooner or later.
		if strings.Contains(source, "(k,") {
			found.Cost = nil
			if ending["error"] != nil {
				found.OtherErrors = otherErrors(source, documents, ending["error"])
			}
		}
		write(found)
	}
}

// otherErrors evaluates an expression often enough to meet each order of a few keys.
func otherErrors(source string, documents map[string]any, first any) (errors []string) {
	for range 20 {
		ending, _ := inKubernetes(source, documents)
		if message, failed := ending["error"].(string); failed && message != first && !slices.Contains(errors, message) {
			errors = append(errors, message)
		}
	}
	return errors
}
