// Package hosttest drives the real hosts against a scripted model API on loopback. Run it with `make test-hosts`.
//
// Each host gets a cleared environment, a scratch home and a dummy key, so nothing of the user's own is touched.
package hosttest
