//go:build linux

// Command bare is the benchmarks' baseline: net/http and nothing else.
//
//	bare serve [BODY]                  answers every request with 200 and BODY
//	bare post URL COUNT WORKERS SIZE   posts a fixed body over kept connections
//	bare post URL COUNT 0 SIZE         posts it in turn, each time on a fresh connection
//	bare measure PROGRAM ARGS...       runs a program, and prints its peak memory in KiB
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

func main() {
	if os.Args[1] == "serve" {
		serve([]byte(strings.Join(os.Args[2:], "")))
	}
	if os.Args[1] == "measure" {
		measure(exec.Command(os.Args[2], os.Args[3:]...))
		return
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(os.Args[i])
		return n
	}
	post(os.Args[2], int64(number(3)), number(4), bytes.Repeat([]byte("a"), number(5)))
}

// measure exists because a child's peak counts its parent's memory, and a benchmark's is large.
func measure(cmd *exec.Cmd) {
	if err := cmd.Run(); err != nil {
		log.Fatal(err)
	}
	fmt.Print(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}

func serve(body []byte) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("http://" + listener.Addr().String())
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	})))
}

func post(url string, count int64, workers int, body []byte) {
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers, DisableKeepAlives: workers == 0}}
	var sent atomic.Int64
	var all sync.WaitGroup
	for range max(workers, 1) {
		all.Go(func() {
			for sent.Add(1) <= count {
				response, err := client.Post(url, "application/json", bytes.NewReader(body))
				if err != nil {
					log.Fatal(err)
				}
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
			}
		})
	}
	all.Wait()
}
