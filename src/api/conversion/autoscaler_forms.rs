//! The annotations in which autoscaling/v1 keeps what only v2 has fields for.

use super::annotation::{Field, Form};

const fn optional(name: &'static str, path: &'static str, form: Form) -> Field {
    Field { name, path, form, absent: None }
}

const fn nullable(name: &'static str, path: &'static str, form: Form) -> Field {
    Field { name, path, form, absent: Some("null") }
}

const fn text(name: &'static str, path: &'static str) -> Field {
    Field { name, path, form: Form::String, absent: Some(r#""""#) }
}

const fn amount(name: &'static str, path: &'static str) -> Field {
    Field { name, path, form: Form::Quantity, absent: Some(r#""0""#) }
}

const fn number(name: &'static str, path: &'static str) -> Field {
    Field { name, path, form: Form::Integer, absent: Some("0") }
}

const fn source(name: &'static str, fields: &'static [Field]) -> Field {
    optional(name, name, Form::Struct(fields))
}

const REQUIREMENT: Form = Form::Struct(&[
    text("key", "key"),
    text("operator", "operator"),
    optional("values", "values", Form::List(&Form::String)),
]);
const SELECTOR: Form = Form::Struct(&[
    optional("matchLabels", "matchLabels", Form::Labels),
    optional("matchExpressions", "matchExpressions", Form::List(&REQUIREMENT)),
]);
const REFERENCE: Form = Form::Struct(&[
    text("kind", "kind"),
    text("name", "name"),
    optional("apiVersion", "apiVersion", Form::String),
]);

const DESCRIBED_OBJECT: Field = optional("target", "describedObject", REFERENCE);
const METRIC_NAME: Field = text("metricName", "metric.name");
const METRIC_SELECTOR: Field = optional("selector", "metric.selector", SELECTOR);
const EXTERNAL_SELECTOR: Field = optional("metricSelector", "metric.selector", SELECTOR);
const RESOURCE_NAME: Field = text("name", "name");
const CONTAINER: Field = text("container", "container");
const TARGET_UTILIZATION: Field =
    optional("targetAverageUtilization", "target.averageUtilization", Form::Integer);
const TARGET_AVERAGE: Field = optional("targetAverageValue", "target.averageValue", Form::Quantity);
const CURRENT_UTILIZATION: Field =
    optional("currentAverageUtilization", "current.averageUtilization", Form::Integer);
const CURRENT_AVERAGE: Field = amount("currentAverageValue", "current.averageValue");
const CURRENT_VALUE: Field = amount("currentValue", "current.value");

pub(super) const METRICS: Form = Form::List(&Form::Struct(&[
    text("type", "type"),
    source(
        "object",
        &[
            DESCRIBED_OBJECT,
            METRIC_NAME,
            amount("targetValue", "target.value"),
            METRIC_SELECTOR,
            optional("averageValue", "target.averageValue", Form::Quantity),
        ],
    ),
    source("pods", &[METRIC_NAME, amount("targetAverageValue", "target.averageValue"), METRIC_SELECTOR]),
    source("resource", &[RESOURCE_NAME, TARGET_UTILIZATION, TARGET_AVERAGE]),
    source("containerResource", &[RESOURCE_NAME, TARGET_UTILIZATION, TARGET_AVERAGE, CONTAINER]),
    source(
        "external",
        &[
            METRIC_NAME,
            EXTERNAL_SELECTOR,
            optional("targetValue", "target.value", Form::Quantity),
            TARGET_AVERAGE,
        ],
    ),
]));

pub(super) const CURRENT_METRICS: Form = Form::List(&Form::Struct(&[
    text("type", "type"),
    source(
        "object",
        &[
            DESCRIBED_OBJECT,
            METRIC_NAME,
            CURRENT_VALUE,
            METRIC_SELECTOR,
            optional("averageValue", "current.averageValue", Form::Quantity),
        ],
    ),
    source("pods", &[METRIC_NAME, CURRENT_AVERAGE, METRIC_SELECTOR]),
    source("resource", &[RESOURCE_NAME, CURRENT_UTILIZATION, CURRENT_AVERAGE]),
    source("containerResource", &[RESOURCE_NAME, CURRENT_UTILIZATION, CURRENT_AVERAGE, CONTAINER]),
    source(
        "external",
        &[
            METRIC_NAME,
            EXTERNAL_SELECTOR,
            CURRENT_VALUE,
            optional("currentAverageValue", "current.averageValue", Form::Quantity),
        ],
    ),
]));

pub(super) const CONDITIONS: Form = Form::List(&Form::Struct(&[
    text("type", "type"),
    text("status", "status"),
    nullable("lastTransitionTime", "lastTransitionTime", Form::String),
    optional("reason", "reason", Form::String),
    optional("message", "message", Form::String),
    optional("observedGeneration", "observedGeneration", Form::Integer),
]));

const POLICY: Form =
    Form::Struct(&[text("Type", "type"), number("Value", "value"), number("PeriodSeconds", "periodSeconds")]);
const SCALING_RULES: Form = Form::Struct(&[
    nullable("StabilizationWindowSeconds", "stabilizationWindowSeconds", Form::Integer),
    nullable("SelectPolicy", "selectPolicy", Form::String),
    nullable("Policies", "policies", Form::List(&POLICY)),
    nullable("Tolerance", "tolerance", Form::Quantity),
]);

/// kube-apiserver writes its internal type here, so the names are Go's.
pub(super) const BEHAVIOR: Form = Form::Struct(&[
    nullable("ScaleUp", "scaleUp", SCALING_RULES),
    nullable("ScaleDown", "scaleDown", SCALING_RULES),
]);
