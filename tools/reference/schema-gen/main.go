// Command schema-gen prints admitd's schema table.
//
// Reflection over the Go types gives what JSON and protobuf encoding depend on. A running
// kube-apiserver gives the rest: resources from discovery, list types and defaults from OpenAPI.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	extensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	registration "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

// Kinds that travel in requests although discovery does not list them.
var unlisted = []schema.GroupVersionKind{
	meta.SchemeGroupVersion.WithKind("CreateOptions"),
	meta.SchemeGroupVersion.WithKind("DeleteOptions"),
	meta.SchemeGroupVersion.WithKind("PatchOptions"),
	meta.SchemeGroupVersion.WithKind("UpdateOptions"),
	{Version: "v1", Kind: "Status"},
	{Group: "policy", Version: "v1beta1", Kind: "Eviction"},
}

func main() {
	var api server
	flag.StringVar(&api.url, "server", "", "URL of a kube-apiserver on this machine, with every API and feature on")
	flag.StringVar(&api.token, "token", "", "bearer token")
	flag.Parse()

	check(extensions.AddToScheme(scheme.Scheme))
	check(registration.AddToScheme(scheme.Scheme))
	meta.AddToGroupVersion(scheme.Scheme, meta.SchemeGroupVersion)

	versions := api.groupVersions()
	types := table{openAPI: api.definitions(versions), structs: map[string]string{}}
	kindColumns := func(kind schema.GroupVersionKind) string {
		goType, known := scheme.Scheme.AllKnownTypes()[kind]
		if !known {
			log.Fatalf("no Go type for %s", kind)
		}
		return fmt.Sprintf("%s %s %s", kind.GroupVersion(), kind.Kind, types.shape(goType))
	}

	for _, version := range versions {
		for _, resource := range api.resources(version) {
			kind := version.WithKind(resource.Kind)
			if resource.Version != "" {
				kind.Group, kind.Version = resource.Group, resource.Version
			}
			scope := map[bool]string{true: "namespaced", false: "cluster"}[resource.Namespaced]
			fmt.Println("resource", version, resource.Name, scope, kindColumns(kind))
		}
	}
	for _, kind := range unlisted {
		fmt.Println("kind", kindColumns(kind))
	}
	for _, name := range slices.Sorted(maps.Keys(types.structs)) {
		fmt.Println(strings.TrimSpace(types.structs[name]))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
