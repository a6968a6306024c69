// Package bench holds the benchmarks and the soak. Each figure is a ratio to a baseline that
// is measured in the same run, in turns with it:
//
//	go test ./bench -run '^$' -bench . -benchtime 5x
package bench
