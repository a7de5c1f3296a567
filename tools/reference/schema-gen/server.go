package main

import (
	"crypto/tls"
	"encoding/json"
	"log"
	"maps"
	"net/http"
	"slices"
	"strings"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// server reads discovery and OpenAPI documents.
type server struct{ url, token string }

// definition is the part of an OpenAPI schema that reflection cannot see.
type definition struct {
	Properties map[string]definition `json:"properties"`
	Default    json.RawMessage       `json:"default"`
	ListType   string                `json:"x-kubernetes-list-type"`
	ListKeys   []string              `json:"x-kubernetes-list-map-keys"`
	MapType    string                `json:"x-kubernetes-map-type"`
	PatchKey   string                `json:"x-kubernetes-patch-merge-key"`
	Patch      string                `json:"x-kubernetes-patch-strategy"`
}

// The server is a throw-away one with a self-signed certificate.
var client = http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}

func (s server) get(path string, into any) {
	request, err := http.NewRequest(http.MethodGet, s.url+path, nil)
	check(err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	reply, err := client.Do(request)
	check(err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		log.Fatalf("GET %s: %s", path, reply.Status)
	}
	check(json.NewDecoder(reply.Body).Decode(into))
}

// groupVersions lists groups by name, and the versions of each with the preferred one first.
func (s server) groupVersions() []schema.GroupVersion {
	var list meta.APIGroupList
	s.get("/apis", &list)
	slices.SortFunc(list.Groups, func(a, b meta.APIGroup) int { return strings.Compare(a.Name, b.Name) })
	versions := []schema.GroupVersion{{Version: "v1"}}
	for _, group := range list.Groups {
		for _, version := range group.Versions {
			versions = append(versions, schema.GroupVersion{Group: group.Name, Version: version.Version})
		}
	}
	return versions
}

func root(version schema.GroupVersion) string {
	if version.Group == "" {
		return "/api/" + version.String()
	}
	return "/apis/" + version.String()
}

func (s server) resources(version schema.GroupVersion) []meta.APIResource {
	var list meta.APIResourceList
	s.get(root(version), &list)
	slices.SortFunc(list.APIResources, func(a, b meta.APIResource) int { return strings.Compare(a.Name, b.Name) })
	return list.APIResources
}

func (s server) definitions(versions []schema.GroupVersion) map[string]definition {
	all := map[string]definition{}
	for _, version := range versions {
		var document struct {
			Components struct{ Schemas map[string]definition }
		}
		s.get("/openapi/v3"+root(version), &document)
		maps.Copy(all, document.Components.Schemas)
	}
	return all
}
