// Nothing is the empty Go program that the hook is timed against.
package main

func main() {}
