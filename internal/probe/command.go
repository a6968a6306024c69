package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/hooksim/hooksim/internal/strict"
	"github.com/hooksim/hooksim/internal/words"
)

const (
	// maxOutput is how much of a command's output is kept.
	maxOutput = 64 << 10
	// pipeGrace is how long a command's children may hold its output open after it has ended.
	pipeGrace = 100 * time.Millisecond
)

// Command is a shell command of the user's. It is run as written: what it needs to know
// comes in its environment and on its standard input, never spliced into its text.
type Command string

// UnmarshalNode reads a command literally, since its ${NAMES} are the shell's.
func (c *Command) UnmarshalNode(d *strict.Decoder, n *yaml.Node) {
	if n.Kind != yaml.ScalarNode || strict.IsNull(n) {
		d.Errorf(n, "a command is one piece of text; put it in quotes")
	}
	*c = Command(n.Value)
}

// Schema describes a command.
func (Command) Schema() string { return `{"type":"string"}` }

// Run runs the command with more variables, each "NAME=value", and returns its output.
func (c Command) Run(ctx context.Context, limit time.Duration, input []byte, variables ...string) ([]byte, error) {
	var stdout, stderr capped
	if err := c.run(ctx, limit, variables, bytes.NewReader(input), &stdout, &stderr); err != nil {
		return nil, fmt.Errorf("%w: %s", err, words.Excerpt(string(stderr), 200))
	}
	return stdout, nil
}

// RunHook is Run for a command that may leave a server behind. Its output goes to a file,
// since that server would die of writing to a pipe that has been closed.
func (c Command) RunHook(ctx context.Context, limit time.Duration, variables ...string) error {
	output, err := os.CreateTemp("", "hooksim-hook-*")
	if err != nil {
		return err
	}
	defer os.Remove(output.Name())
	defer output.Close()
	if err := c.run(ctx, limit, variables, nil, output, output); err != nil {
		start, _ := io.ReadAll(io.NewSectionReader(output, 0, maxOutput)) // as much as can be read
		return fmt.Errorf("%w: %s", err, words.Excerpt(string(start), 200))
	}
	return nil
}

func (c Command) run(ctx context.Context, limit time.Duration, variables []string, stdin io.Reader, stdout, stderr io.Writer) error {
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	cmd := exec.CommandContext(ctx, "sh", "-c", string(c))
	if runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "cmd", "/C", string(c))
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.Env, cmd.WaitDelay = append(cmd.Environ(), variables...), pipeGrace
	switch err := cmd.Run(); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the command did not end within %s", limit)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return fmt.Errorf("the command failed (%w)", err)
	}
	return nil
}

// capped keeps the start of what is written to it.
type capped []byte

func (c *capped) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxOutput-len(*c))]...)
	return len(p), nil
}
