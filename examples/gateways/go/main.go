// Command gateway is an orders API that keeps its tenants to itself, and stores what admitd admits.
//
//	gateway PORT ADMITD
package main

//go:generate buf generate

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"regexp"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"admitd/examples/gateway/admitdv1"
)

const maxBody = 64 << 10

var isName = regexp.MustCompile(`^[a-z0-9-]+$`).MatchString

// refusal is why a request ends, with the HTTP status that says so.
type refusal struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (r refusal) Error() string { return r.Detail }

type gateway struct {
	admitd  admitdv1.AdmissionServiceClient
	tenants sync.Map
}

// read returns the body, which it also decodes.
func read(r *http.Request, into any) (json.RawMessage, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, refusal{http.StatusRequestEntityTooLarge, "the body is too large"}
	}
	if err := json.Unmarshal(body, into); err != nil {
		return nil, refusal{http.StatusBadRequest, err.Error()}
	}
	return body, nil
}

func (g *gateway) putTenant(r *http.Request) (json.RawMessage, error) {
	var p plan
	body, err := read(r, &p)
	if err != nil {
		return nil, err
	}
	name := r.PathValue("tenant")
	if !isName(name) {
		return nil, refusal{http.StatusNotFound, "no such path"}
	}
	found, _ := g.tenants.LoadOrStore(name, &tenant{name: name, plan: p, orders: map[string]json.RawMessage{}})
	t := found.(*tenant)
	t.Lock()
	defer t.Unlock()
	t.plan = p
	return body, nil
}

func (g *gateway) tenant(r *http.Request) (*tenant, error) {
	if found, ok := g.tenants.Load(r.PathValue("tenant")); ok {
		return found.(*tenant), nil
	}
	return nil, refusal{http.StatusNotFound, "no such tenant"}
}

func (g *gateway) getOrder(r *http.Request) (json.RawMessage, error) {
	t, err := g.tenant(r)
	if err != nil {
		return nil, err
	}
	t.Lock()
	defer t.Unlock()
	if order, ok := t.orders[r.PathValue("id")]; ok {
		return order, nil
	}
	return nil, refusal{http.StatusNotFound, "no such order"}
}

func (g *gateway) writeOrder(operation admitdv1.Operation) func(*http.Request) (json.RawMessage, error) {
	return func(r *http.Request) (json.RawMessage, error) {
		t, err := g.tenant(r)
		if err != nil {
			return nil, err
		}
		c := change{operation: operation, id: r.PathValue("id"), user: r.Header.Get("X-Remote-User")}
		if operation != admitdv1.Operation_OPERATION_DELETE {
			var sent struct{ ID string }
			if c.order, err = read(r, &sent); err != nil {
				return nil, err
			}
			if c.id = cmp.Or(c.id, sent.ID); !isName(c.id) || c.id != sent.ID {
				const rule = "id must be lower-case letters, digits and hyphens, and agree with the path"
				return nil, refusal{http.StatusBadRequest, rule}
			}
		}
		return t.write(r.Context(), g.admitd, c)
	}
}

// route serves an action, whose success has this status.
func route(pattern string, success int, act func(*http.Request) (json.RawMessage, error)) {
	http.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		body, err := act(r)
		code, contentType := success, "application/json"
		if err != nil {
			refused := refusal{http.StatusInternalServerError, err.Error()}
			errors.As(err, &refused)
			code, contentType = refused.Status, "application/problem+json"
			body, _ = json.Marshal(refused)
		}
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(code)
		_, _ = w.Write(body)
	})
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gateway PORT ADMITD")
	}
	connection, err := grpc.NewClient(os.Args[2], grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	g := &gateway{admitd: admitdv1.NewAdmissionServiceClient(connection)}
	const orders = "/v1/tenants/{tenant}/orders"
	route("PUT /v1/tenants/{tenant}", http.StatusOK, g.putTenant)
	route("POST "+orders, http.StatusCreated, g.writeOrder(admitdv1.Operation_OPERATION_CREATE))
	route("GET "+orders+"/{id}", http.StatusOK, g.getOrder)
	route("PUT "+orders+"/{id}", http.StatusOK, g.writeOrder(admitdv1.Operation_OPERATION_UPDATE))
	route("DELETE "+orders+"/{id}", http.StatusNoContent, g.writeOrder(admitdv1.Operation_OPERATION_DELETE))
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[1], nil))
}
