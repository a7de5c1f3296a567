package main

import (
	_ "k8s.io/apiserver/pkg/admission/plugin/cel"
)

func main() {}
