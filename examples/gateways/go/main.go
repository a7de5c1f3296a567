// Command gateway stores the objects that admitd admits.
//
//	gateway PORT ADMITD FOLDER
package main

//go:generate buf generate

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"admitd/examples/gateway/admitdv1"
)

const maxBody = 3 << 20

type gateway struct {
	admitd admitdv1.AdmissionServiceClient
	folder string
}

// refusal is why a request ends, with the HTTP status that says so.
type refusal struct {
	code    int
	message string
}

// judge passes only a decision that allows. An error is no decision.
func judge(decision *admitdv1.Decision, err error) *refusal {
	switch {
	case status.Code(err) == codes.InvalidArgument:
		return &refusal{http.StatusBadRequest, status.Convert(err).Message()}
	case err != nil:
		return &refusal{http.StatusServiceUnavailable, "admission gave no decision"}
	case !decision.GetAllowed():
		// A webhook may deny with any code.
		return &refusal{min(max(int(decision.GetStatus().GetCode()), 400), 599), decision.GetStatus().GetMessage()}
	}
	return nil
}

// admit leaves the object to store in the attributes, and returns the warnings.
func (g gateway) admit(ctx context.Context, attributes *admitdv1.Attributes) ([]string, *refusal) {
	admitted, err := g.admitd.Admit(ctx, &admitdv1.AdmitRequest{Attributes: attributes})
	if refused := judge(admitted.GetDecision(), err); refused != nil {
		return nil, refused
	}
	attributes.Object = cmp.Or(admitted.Decision.Object, attributes.Object)

	// The API's own validation goes between the phases, where it sees the mutated object.
	var object struct{ Metadata map[string]any }
	if json.Unmarshal([]byte(attributes.Object), &object) != nil || object.Metadata["name"] == nil {
		return nil, &refusal{http.StatusUnprocessableEntity, "metadata.name is required"}
	}

	validated, err := g.admitd.Validate(ctx, &admitdv1.ValidateRequest{Attributes: attributes})
	if refused := judge(validated.GetDecision(), err); refused != nil {
		return nil, refused
	}
	return append(admitted.Decision.Warnings, validated.Decision.Warnings...), nil
}

func (g gateway) create(w http.ResponseWriter, r *http.Request) (int, map[string]any) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return http.StatusRequestEntityTooLarge, map[string]any{"message": "the body is too large"}
	}
	attributes := &admitdv1.Attributes{
		Operation: admitdv1.Operation_OPERATION_CREATE,
		Namespace: r.PathValue("namespace"),
		Object:    string(body),
		UserInfo:  &admitdv1.UserInfo{Username: r.Header.Get("X-Remote-User")},
	}
	ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
	defer cancel()
	warnings, refused := g.admit(ctx, attributes)
	if refused != nil {
		return refused.code, map[string]any{"message": refused.message}
	}
	file := rand.Text() + ".json"
	if err := os.WriteFile(filepath.Join(g.folder, file), []byte(attributes.Object), 0o600); err != nil {
		return http.StatusInternalServerError, map[string]any{"message": err.Error()}
	}
	return http.StatusCreated, map[string]any{"file": file, "warnings": append([]string{}, warnings...)}
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: gateway PORT ADMITD FOLDER")
	}
	connection, err := grpc.NewClient(os.Args[2], grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	g := gateway{admitdv1.NewAdmissionServiceClient(connection), os.Args[3]}
	http.HandleFunc("POST /namespaces/{namespace}", func(w http.ResponseWriter, r *http.Request) {
		code, answer := g.create(w, r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(answer)
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], nil))
}
