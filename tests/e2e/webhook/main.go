// Command webhook is an ordinary admission webhook on controller-runtime, which knows nothing of admitd.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

type pods struct{}

// Default names the author of a Pod, and injects a proxy into one that asks for it.
func (pods) Default(ctx context.Context, object runtime.Object) error {
	pod := object.(*corev1.Pod)
	request, err := admission.RequestFromContext(ctx)
	if err != nil {
		return err
	}
	if pod.Labels["crash"] == "true" {
		panic("asked to crash")
	}
	if pod.Annotations == nil {
		pod.Annotations = map[string]string{}
	}
	pod.Annotations["example.com/author"] = request.UserInfo.Username
	if pod.Labels["inject"] == "true" && pod.Spec.Containers[0].Name != "proxy" {
		limits := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("0.1")}
		proxy := corev1.Container{Name: "proxy", Image: "proxy:1", Resources: corev1.ResourceRequirements{Limits: limits}}
		pod.Spec.Containers = append([]corev1.Container{proxy}, pod.Spec.Containers...)
	}
	return nil
}

func (pods) ValidateCreate(_ context.Context, object runtime.Object) (admission.Warnings, error) {
	pod := object.(*corev1.Pod)
	var warnings admission.Warnings
	var faults field.ErrorList
	for index, container := range pod.Spec.Containers {
		if strings.HasSuffix(container.Image, ":latest") {
			path := field.NewPath("spec", "containers").Index(index).Child("image")
			faults = append(faults, field.Invalid(path, container.Image, "pin a version"))
		}
		if len(container.Resources.Limits) == 0 {
			warnings = append(warnings, fmt.Sprintf("container %q has no limits", container.Name))
		}
	}
	if len(faults) > 0 {
		return warnings, apierrors.NewInvalid(schema.GroupKind{Kind: "Pod"}, pod.Name, faults)
	}
	return warnings, nil
}

func (pods) ValidateUpdate(_ context.Context, before, after runtime.Object) (admission.Warnings, error) {
	if before.(*corev1.Pod).Labels["team"] != after.(*corev1.Pod).Labels["team"] {
		return nil, errors.New("the team label may not change")
	}
	return nil, nil
}

func (pods) ValidateDelete(_ context.Context, object runtime.Object) (admission.Warnings, error) {
	if object.(*corev1.Pod).Labels["keep"] == "true" {
		return nil, errors.New("the Pod is to be kept")
	}
	return nil, nil
}

func main() {
	options := webhook.Options{Host: "127.0.0.1"}
	flag.IntVar(&options.Port, "port", webhook.DefaultPort, "the port to serve on")
	flag.StringVar(&options.CertDir, "cert-dir", "", "the folder of tls.crt and tls.key")
	flag.Parse()

	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		log.Fatal(err)
	}
	server := webhook.NewServer(options)
	server.Register("/mutate", admission.WithCustomDefaulter(scheme, &corev1.Pod{}, pods{}))
	server.Register("/validate", admission.WithCustomValidator(scheme, &corev1.Pod{}, pods{}))
	log.Fatal(server.Start(context.Background()))
}
