package compiler

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

const measureWords = `
(define line (space :euclidean 1))
(define bit (space :finite 0 1))
(define N (lambda (mu sigma) (measure line :gaussian mu sigma)))
(define B (lambda (a b) (measure unit :beta a b)))
(define G (lambda (shape rate) (measure (space :positive-reals) :gamma shape rate)))
(define D (lambda (alphas)
  (apply measure (space :simplex (length alphas)) :dirichlet (apply space :finite (range (length alphas))) alphas)))
(define U (B 1 1))
(define noisy (lambda (sigma) (kernel line line (lambda (x) (N x sigma)))))
(define given (lambda (m loglik) (condition m (kernel line line (lambda (x) (lambda (o) (loglik x)))) 0)))
(define chance (lambda (m test) (expect m (lambda (x) (if (test x) 1 0)))))
(define coin (kernel unit bit (lambda (p) (lambda (y) (log (if (= y 1) p (- 1 p)))))))
(define entropy (lambda (w) (- (fold + (map (lambda (x) (* x (log x))) w)))))
`

// Each integral here has a closed form, and defeats some simpler way of integrating.
func TestHardIntegrals(t *testing.T) {
	t.Parallel()
	phi := func(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }
	density := func(x, sigma float64) float64 { return math.Exp(-x*x/(2*sigma*sigma)) / sigma / math.Sqrt(2*math.Pi) }
	psi := mathext.Digamma
	entropy := func(alphas ...float64) (h float64) {
		total := 0.0
		for _, a := range alphas {
			total += a
		}
		for _, a := range alphas {
			h += a / total * (psi(total+1) - psi(a+1))
		}
		return h
	}
	for _, c := range []struct {
		name, source    string
		want, tolerance float64
	}{
		{"high power", `(expect (B 2 3) (lambda (p) (fold * (map (lambda (i) p) (range 30)))))`, 24.0 / (32 * 33 * 34), 1e-12},
		{"sixth moment", `(expect (G 2.5 2) (lambda (x) (* x x x x x x)))`, 2.5 * 3.5 * 4.5 * 5.5 * 6.5 * 7.5 / 64, 1e-9},
		{"log at a pole", `(expect (B 0.3 0.4) log)`, psi(0.3) - psi(0.7), 1e-9},
		{"log at the other pole", `(expect (B 2 0.7) (lambda (p) (log (- 1 p))))`, psi(0.7) - psi(2.7), 1e-8},
		{"tiny shape", `(expect (G 0.05 1) sqrt)`, math.Gamma(0.55) / math.Gamma(0.05), 1e-9},
		{"reciprocal", `(expect (G 1.2 3) (lambda (x) (/ 1 x)))`, 15, 1e-7},
		{"sharp Beta", `(expect (B 3e6 1e6) log)`, psi(3e6) - psi(4e6), 1e-9},
		{"mass moved by f", `(/ (expect (N 0 12) exp) (exp 72))`, 1, 1e-9},
		{"heavy f", `(expect (G 2 1) (lambda (x) (exp (* 0.9 x))))`, 100, 1e-6},
		{"kink", `(expect (N 1 2) abs)`, 8*density(1, 2) + 2*phi(0.5) - 1, 1e-10},
		{"step", `(chance (B 2 5) (lambda (p) (< p 0.3)))`, mathext.RegIncBeta(2, 5, 0.3), 1e-10},
		{"step at the mean", `(chance (N 3 2) (lambda (x) (>= x 3)))`, 0.5, 1e-10},
		{"far step", `(* 1e6 (chance (N 0 1) (lambda (x) (> x 5))))`, 1e6 * phi(-5), 1e-8},
		{"window", `(chance U (lambda (p) (and (> p 0.3) (< p 0.3001))))`, 1e-4, 1e-12},
		{"window by abs", `(chance U (lambda (p) (< (abs (- p 0.7)) 1e-5)))`, 2e-5, 1e-12},
		{"staircase", `(expect U (lambda (p) (length (filter (lambda (i) (< i (* 20 p))) (range 20)))))`, 10.5, 1e-9},
		{"narrow bump", `(expect (N 0 1) (lambda (x) (exp (density (noisy 0.02) x 1.2))))`, density(1.2, math.Hypot(1, 0.02)), 1e-9},
		{"undefined only far out", `(expect (N 100 1) (lambda (x) (* (sqrt x) (sqrt x))))`, 100, 1e-8},
		{"singular inside", `(expect (N 0 1) (lambda (x) (log (* x x))))`, psi(0.5) + math.Ln2, 1e-7},

		{"narrow likelihood", `(mean (condition (N 0 10) (noisy 1e-6) 3.3))`, 3.3, 1e-9},
		{"narrow variance", `(* 1e8 (variance (condition (N 0 1) (noisy 1e-4) 0.25)))`, 1 / (1 + 1e-8), 1e-7},
		{"far likelihood", `(mean (condition (N 0 1) (noisy 1) 500))`, 250, 1e-7},
		{"far and narrow", `(mean (condition (N 0 1) (noisy 0.01) -80))`, -80 / 1.0001, 1e-7},
		{"far predictive", `(log-predictive (N 0 1) (noisy 1) 100)`, -2500 - math.Log(4*math.Pi)/2, 1e-7},
		{"underflowing likelihood", `(mean (given (N 0 1) (lambda (x) (log (exp (density (noisy 0.001) x 0.77))))))`, 0.77 / 1.000001, 1e-9},
		{"two narrow modes", `(chance (given (N 0.5 1) (lambda (x) (density (noisy 0.001) (* x x) 4))) (lambda (x) (> x 0)))`, 1 / (1 + math.Exp(-2)), 1e-6},
		{"box likelihood", `(mean (given U (lambda (p) (if (and (> p 0.41) (< p 0.4102)) 0 -Inf))))`, 0.4101, 1e-10},
		{"truncation", `(mean (given (N 0 1) (lambda (x) (if (> x 1) 0 -Inf))))`, density(1, 1) / phi(-1), 1e-10},
		{"far truncation", `(mean (given (N 0 1) (lambda (x) (if (> x 20) 0 -Inf))))`, density(20, 1) / phi(-20), 1e-8},
		{"uniform scale", `(mean (given (G 2 1) (lambda (x) (if (> x 3) (- (log x)) -Inf))))`, 4, 1e-9},
		{"long chain", `(mean (fold-init (lambda (m i) (condition m coin (if (< i 1500) 1 0))) U (range 5000)))`, 1501.0 / 5002, 1e-9},
		{"chain of distinct observations", `(mean (fold-init (lambda (m i) (condition m (noisy 1) (/ i 100))) (N 0 1) (range 500)))`, 1247.5 / 501, 1e-8},
		{"chain through a mixture", `(first (weights (fold-init (lambda (m i) (condition m coin 1)) (mixture-measure (1 U) (1 (B 2 1))) (range 100))))`, 102.0 / 304, 1e-9},
		{"predictive of a posterior", `(predictive (condition (N 0 1) (noisy 1) 2) (noisy 1) 0)`, density(1, math.Sqrt(1.5)), 1e-10},
		{"posterior as a model", `(exp (density (kernel bit unit (lambda (h) (condition U coin 1))) 0 0.3))`, 0.6, 1e-10},
		{"mixture as a model", `(exp (density (kernel bit line (lambda (h) (mixture-measure (1 (N 0 1)) (3 (N 1 2))))) 0 1))`, density(1, 1)/4 + 0.75*density(0, 2), 1e-12},
		{"Dirichlet as a model", `(exp (density (kernel bit (space :simplex 3) (lambda (h) (D (list 2 1 1)))) 0 (list 0.5 0.2 0.3)))`, 3, 1e-12},
		{"repeated point", `(exp (density (kernel bit bit (lambda (h) (measure (space :finite 0 1 1) :uniform))) 0 1))`, 2.0 / 3, 1e-12},
		{"ruled-out component", `(second (weights (given (mixture-measure (1 (measure bit :categorical 1 0)) (1 (measure bit :uniform))) log)))`, 1, 1e-12},
		{"-Inf at probability zero", `(expect (measure bit :categorical 0 1) (lambda (x) (if (= x 0) -Inf 2)))`, 2, 0},
		{"-Inf outside a posterior", `(expect (given U (lambda (p) (if (> p 0.5) 0 -Inf))) (lambda (p) (if (< p 0.4) -Inf p)))`, 0.75, 1e-10},
		{"-Inf with probability", `(max -7 (expect U (lambda (p) (if (< p 0.001) -Inf p))))`, -7, 0},
		{"tie after rounding", `(optimise (measure (space :finite 0 1 2) :categorical 1 2 3) bit (lambda (h a) (if (= (= h 2) (= a 0)) 0.3 0)))`, 0, 0},
		{"slight lead", `(optimise U bit (lambda (h a) (* a 1e-11)))`, 1, 0},
		{"all -Inf", `(optimise U bit (lambda (h a) -Inf))`, 0, 0},

		{"nested expectations", `(expect (B 2 2) (lambda (p) (expect (N p 1) (lambda (x) (* x x)))))`, 1.3, 1e-12},
		{"nested, not polynomial", `(expect (N 0 1) (lambda (mu) (expect (N mu 1) exp)))`, math.E, 1e-8},
		{"a race", `(chance (product-measure (B 3 1) (B 2 1)) (lambda (v) (> (first v) (second v))))`, 0.6, 1e-7},
		{"a disc", `(chance (product-measure U U) (lambda (v) (< (+ (* (first v) (first v)) (* (second v) (second v))) 1)))`, math.Pi / 4, 1e-6},
		{"larger of two", `(expect (product-measure (N 0 1) (N 0 1)) (lambda (v) (fold max v)))`, 1 / math.Sqrt(math.Pi), 1e-7},
		{"a narrow ridge", `(expect (given (product-measure (N 0 1) (N 0 2)) (lambda (v) (density (noisy 0.01) (fold + v) 3))) first)`, 3 / 5.0001, 1e-7},
		{"three smooth", `(expect (product-measure (N 0 1) (G 3 2) U) (lambda (v) (exp (- (first v) (second v) (nth v 2)))))`, math.Exp(0.5) * 8 / 27 * (1 - 1/math.E), 1e-5},
		{"largest of three", `(expect (product-measure U U U) (lambda (v) (fold max v)))`, 0.75, 1e-5},
		{"a corner of a cube", `(chance (product-measure U U U) (lambda (v) (< (fold + v) 1)))`, 1.0 / 6, 2e-5},
		{"three, conditioned", `(expect (given (product-measure (N 0 1) (N 0 1) (N 0 1)) (lambda (v) (density (noisy 1) (fold + v) 2))) first)`, 0.5, 1e-5},
		{"three, many times", `(voi (product-measure U U U) (kernel unit bit (lambda (v) (lambda (y) (density coin (fold max v) y))))
			bit (lambda (v a) (* a (- (first v) 0.5))) (list 0 1))`, 1.0 / 40, 2e-4},
		{"largest of five", `(expect (product-measure U U U U U) (lambda (v) (fold max v)))`, 5.0 / 6, 2e-4},
		{"many, polynomial", `(expect (product-measure (map (lambda (i) (N 1 1)) (range 30))) (lambda (v) (let s (fold + v) (* s s))))`, 930, 1e-9},
		{"Dirichlet covariance", `(expect (D (map (lambda (i) (+ i 1)) (range 20))) (lambda (w) (* (nth w 3) (nth w 17))))`, 4.0 * 18 / (210 * 211), 1e-14},
		{"Dirichlet entropy", `(expect (D (list 0.5 2 5)) entropy)`, entropy(0.5, 2, 5), 1e-7},
		{"entropy of four", `(expect (D (list 1 2 3 4)) entropy)`, entropy(1, 2, 3, 4), 1e-5},
		{"entropy of six", `(expect (D (list 1 2 3 4 5 6)) entropy)`, entropy(1, 2, 3, 4, 5, 6), 2e-4},
		{"largest share", `(expect (D (list 1 1 1)) (lambda (w) (fold max w)))`, 11.0 / 18, 1e-7},
		{"Dirichlet, not conjugate", `(first (mean (given (D (list 1 2 3)) (lambda (w) (* 2.5 (log (first w)))))))`, 3.5 / 8.5, 1e-7},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			assertNear(t, c.want, scriptValue(t, measureWords+c.source), c.tolerance, c.source)
		})
	}
}
