package main

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"admitd/examples/gateway/admitdv1"
)

const count = "count/orders.shop.example.com"

type object = map[string]any

type plan struct {
	Region      string `json:"region"`
	MaxQuantity int    `json:"maxQuantity"`
	MaxOrders   int    `json:"maxOrders"`
}

// tenant stands for rows in a database, and its lock for a transaction.
type tenant struct {
	sync.Mutex
	name   string
	plan   plan
	orders map[string]json.RawMessage
	used   int
}

// change is one write to one order. A delete has no order.
type change struct {
	operation admitdv1.Operation
	id        string
	order     json.RawMessage
	user      string
}

// write reads, asks and stores in one transaction, so that racing orders cannot share the last of a quota.
func (t *tenant) write(ctx context.Context, admitd admitdv1.AdmissionServiceClient, c change) (json.RawMessage, error) {
	t.Lock()
	defer t.Unlock()
	stored, exists := t.orders[c.id]
	switch creates := c.operation == admitdv1.Operation_OPERATION_CREATE; {
	case creates && exists:
		return nil, refusal{http.StatusConflict, "the order exists"}
	case !creates && !exists:
		return nil, refusal{http.StatusNotFound, "no such order"}
	}
	attributes := &admitdv1.Attributes{
		Operation: c.operation,
		Object:    t.wrap(c.id, c.order),
		OldObject: t.wrap(c.id, stored),
		UserInfo:  &admitdv1.UserInfo{Username: c.user},
		Context:   t.context(),
	}
	decision, err := review(ctx, admitd, attributes)
	if err != nil {
		return nil, err
	}
	used := t.used
	for _, charge := range decision.Charges {
		amount, err := strconv.Atoi(cmp.Or(charge.Amounts[count], "0"))
		if err != nil {
			return nil, err
		}
		used += amount
	}
	var admitted struct{ Spec json.RawMessage }
	if c.order == nil {
		delete(t.orders, c.id)
	} else if err := json.Unmarshal([]byte(cmp.Or(decision.Object, attributes.Object)), &admitted); err != nil {
		return nil, err
	} else {
		t.orders[c.id] = admitted.Spec
	}
	t.used = used
	return admitted.Spec, nil
}

// context is all that admitd is to know of this tenant, for one request.
func (t *tenant) context() []string {
	named := func(name string) object { return object{"namespace": t.name, "name": name} }
	usage := object{"hard": object{count: strconv.Itoa(t.plan.MaxOrders)}, "used": object{count: strconv.Itoa(t.used)}}
	return []string{
		text(object{"apiVersion": "v1", "kind": "Namespace",
			"metadata": object{"name": t.name, "labels": object{"region": t.plan.Region}}}),
		text(object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": named("limits"),
			"data": object{"maxQuantity": strconv.Itoa(t.plan.MaxQuantity)}}),
		text(object{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": named("orders"), "status": usage}),
	}
}

func (t *tenant) wrap(id string, order json.RawMessage) string {
	if order == nil {
		return ""
	}
	metadata := object{"namespace": t.name, "name": id}
	return text(object{"apiVersion": "shop.example.com/v1", "kind": "Order", "metadata": metadata, "spec": order})
}

// text cannot fail, since every order has been checked to be JSON.
func text(o object) string {
	data, _ := json.Marshal(o)
	return string(data)
}

// review returns only a decision that allows. An error is no decision.
func review(ctx context.Context, admitd admitdv1.AdmissionServiceClient, attributes *admitdv1.Attributes) (*admitdv1.Decision, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	reply, err := admitd.Review(ctx, &admitdv1.ReviewRequest{Attributes: attributes})
	decision := reply.GetDecision()
	switch {
	case status.Code(err) == codes.InvalidArgument:
		return nil, refusal{http.StatusBadRequest, status.Convert(err).Message()}
	case err != nil:
		return nil, refusal{http.StatusServiceUnavailable, "admission gave no decision"}
	case !decision.GetAllowed():
		// A webhook may deny with any code.
		return nil, refusal{min(max(int(decision.GetStatus().GetCode()), 400), 599), decision.GetStatus().GetMessage()}
	}
	return decision, nil
}
