// Command release builds the release archives and their checksums. Run it from the module's folder:
//
//	go run ./internal/release VERSION [FOLDER]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./internal/release VERSION [FOLDER]")
	}
	if err := release(os.Args[1], append(os.Args, "dist")[2]); err != nil {
		log.Fatal(err)
	}
}

func release(version, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, arch := range []string{"amd64", "arm64"} {
			archive, extension, err := build(version, system, arch)
			name := fmt.Sprintf("hooksim_%s_%s_%s%s", version, system, arch, extension)
			if err == nil {
				err = os.WriteFile(filepath.Join(folder, name), archive, 0o666)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
		}
	}
	return os.WriteFile(filepath.Join(folder, "checksums.txt"), checksums.Bytes(), 0o666)
}

// build returns the archive of one platform: the program and the README.
func build(version, system, arch string) (archive []byte, extension string, err error) {
	stage, err := os.MkdirTemp("", "hooksim-release")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(stage)
	compile := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", stage, "./cmd/hooksim")
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	readme, err := os.ReadFile("README.md")
	if err = errors.Join(err, compile.Run(), os.WriteFile(filepath.Join(stage, "README.md"), readme, 0o666)); err != nil {
		return nil, "", err
	}
	return pack(os.DirFS(stage), system == "windows")
}

func pack(files fs.FS, forWindows bool) (archive []byte, extension string, err error) {
	var out bytes.Buffer
	if forWindows {
		w := zip.NewWriter(&out)
		err = errors.Join(w.AddFS(files), w.Close())
		return out.Bytes(), ".zip", err
	}
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	err = errors.Join(w.AddFS(files), w.Close(), compressed.Close())
	return out.Bytes(), ".tar.gz", err
}
