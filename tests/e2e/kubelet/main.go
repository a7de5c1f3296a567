// Command kubelet serves just the streams of a kubelet, so that exec, attach, port-forward and logs have a far end.
//
//	kubelet ADDRESS CERTIFICATE KEY
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	protocols "k8s.io/apimachinery/pkg/util/remotecommand"
	terminal "k8s.io/client-go/tools/remotecommand"
	"k8s.io/kubelet/pkg/cri/streaming/portforward"
	"k8s.io/kubelet/pkg/cri/streaming/remotecommand"
)

const patience = time.Minute

// container repeats a command, greets whoever attaches, and echoes on every port.
type container struct{}

func (container) ExecInContainer(_ context.Context, _ string, _ types.UID, _ string, command []string, _ io.Reader,
	out, _ io.WriteCloser, _ bool, _ <-chan terminal.TerminalSize, _ time.Duration) error {
	_, err := fmt.Fprintln(out, "ran", strings.Join(command, " "))
	return err
}

func (container) AttachContainer(_ context.Context, _ string, _ types.UID, _ string, _ io.Reader,
	out, _ io.WriteCloser, _ bool, _ <-chan terminal.TerminalSize) error {
	_, err := fmt.Fprintln(out, "attached")
	return err
}

func (container) PortForward(_ context.Context, _ string, _ types.UID, _ int32, stream io.ReadWriteCloser) error {
	_, err := io.Copy(stream, stream)
	return err
}

func main() {
	output := &remotecommand.Options{Stdout: true, Stderr: true}
	http.HandleFunc("/exec/", func(w http.ResponseWriter, r *http.Request) {
		remotecommand.ServeExec(w, r, container{}, "", "", "", r.URL.Query()["command"], output, patience, patience,
			protocols.SupportedStreamingProtocols)
	})
	http.HandleFunc("/attach/", func(w http.ResponseWriter, r *http.Request) {
		remotecommand.ServeAttach(w, r, container{}, "", "", "", output, patience, patience,
			protocols.SupportedStreamingProtocols)
	})
	http.HandleFunc("/portForward/", func(w http.ResponseWriter, r *http.Request) {
		portforward.ServePortForward(w, r, container{}, "", "", &portforward.V4Options{}, patience, patience,
			portforward.SupportedProtocols)
	})
	// The log stays open, so a line arrives only if nothing on the way buffers.
	http.HandleFunc("/containerLogs/", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first line")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	log.Fatal(http.ListenAndServeTLS(os.Args[1], os.Args[2], os.Args[3], nil))
}
