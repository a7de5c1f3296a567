//! Builds questions for the authorizer, and reads its answers.

use super::cost::{NEW_LIST, NEW_STRUCT, pass};
use super::{Arguments, Declaration, Price, Run, declare};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::value::{Opaque, Outcome, Val};
use crate::cel::{Answer, Question, ResourceCheck, ResourceOrPath, ServiceAccount};
use crate::object::{Text, syntax};

/// Leaves room for two checks in an expression.
const CHECK_COST: u64 = 350_000;

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("serviceAccount", "authorizer.(string, string) authorizer", service_account),
    declare("path", "authorizer.(string) path", |call, meter| {
        Ok(Opaque::PathCheck(actor(call), required(call, "path", meter)?).into())
    }),
    declare("group", "authorizer.(string) group", |call, meter| {
        Ok(Opaque::GroupCheck(actor(call), kept(call, meter)?).into())
    }),
    declare("resource", "group.(string) resource", resource),
    setter("subresource", |call, meter| set(call, meter, |check| &mut check.subresource)),
    setter("namespace", |call, meter| set(call, meter, |check| &mut check.namespace)),
    setter("name", |call, meter| set(call, meter, |check| &mut check.name)),
    setter("fieldSelector", |call, meter| set(call, meter, |check| &mut check.field_selector))
        .costing(selector),
    setter("labelSelector", |call, meter| set(call, meter, |check| &mut check.label_selector))
        .costing(selector),
    declare("check", "path.(string) decision; resource.(string) decision", question)
        .priced(Price::Idle(CHECK_COST)),
    declare("allowed", "decision.() bool", |call, _| Ok(answer(call)?.allowed.into())),
    declare("errored", "decision.() bool", |call, _| Ok(answer(call)?.error.is_some().into())),
    declare("reason", "decision.() string", |call, meter| {
        Val::concatenated([answer(call)?.reason.as_str()], meter)
    }),
    declare("error", "decision.() string", |call, meter| {
        Val::concatenated(answer(call)?.error.as_deref(), meter)
    }),
];

const fn setter(name: &'static str, run: Run) -> Declaration {
    declare(name, "resource.(string) resource", run)
}

/// Every two characters may be a requirement.
fn selector(call: Arguments) -> u64 {
    NEW_LIST + pass(call.size(1)) + call.size(1).div_ceil(2) * (NEW_LIST + NEW_STRUCT)
}

fn actor(call: Arguments) -> Option<ServiceAccount> {
    match call.opaque(0)? {
        Opaque::Authorizer(actor)
        | Opaque::PathCheck(actor, _)
        | Opaque::GroupCheck(actor, _)
        | Opaque::ResourceCheck(actor, _) => actor.clone(),
        _ => None,
    }
}

/// A copy of the argument.
fn kept(call: Arguments, meter: &mut Meter) -> Result<Text, Fault> {
    meter.allocate(size_of::<Question>() + call.text(1)?.len())?;
    Ok(call.text(1)?.into())
}

fn required(call: Arguments, name: &str, meter: &mut Meter) -> Result<Text, Fault> {
    if call.text(1)?.trim().is_empty() {
        Err(format!("{name} must not be empty").into())
    } else {
        kept(call, meter)
    }
}

fn service_account<'a>(call: Arguments<'_, 'a>, _: &mut Meter) -> Outcome<'a> {
    let namespace = call.text(1)?;
    let name = call.text(2)?;
    if !syntax::dns1123_subdomain(name).is_empty() {
        return Err("Invalid service account name".into());
    }
    if !syntax::dns1123_label(namespace).is_empty() {
        return Err("Invalid service account namespace".into());
    }
    Ok(Opaque::Authorizer(Some(ServiceAccount { namespace: namespace.into(), name: name.into() })).into())
}

fn resource<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let Some(Opaque::GroupCheck(_, group)) = call.opaque(0) else { return Err(Fault::no_overload()) };
    let check = ResourceCheck {
        group: group.clone(),
        resource: required(call, "resource", meter)?,
        ..ResourceCheck::default()
    };
    Ok(Opaque::ResourceCheck(actor(call), Box::new(check)).into())
}

fn set<'a>(
    call: Arguments<'_, 'a>,
    meter: &mut Meter,
    field: fn(&mut ResourceCheck) -> &mut Text,
) -> Outcome<'a> {
    let Some(Opaque::ResourceCheck(_, check)) = call.opaque(0) else { return Err(Fault::no_overload()) };
    let mut check = check.clone();
    *field(&mut check) = kept(call, meter)?;
    Ok(Opaque::ResourceCheck(actor(call), check).into())
}

fn question<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let subject = match call.opaque(0) {
        Some(Opaque::PathCheck(_, path)) => ResourceOrPath::Path(path.clone()),
        Some(Opaque::ResourceCheck(_, check)) => ResourceOrPath::Resource((**check).clone()),
        _ => return Err(Fault::no_overload()),
    };
    Ok(Opaque::Question(Box::new(Question {
        service_account: actor(call),
        verb: kept(call, meter)?,
        subject,
    }))
    .into())
}

fn answer<'v>(call: Arguments<'v, '_>) -> Result<&'v Answer, Fault> {
    if let Some(Opaque::Decision(answer)) = call.opaque(0) { Ok(answer) } else { Err(Fault::no_overload()) }
}
