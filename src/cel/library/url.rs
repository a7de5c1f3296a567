//! The functions of URLs.

use std::collections::BTreeMap;

use super::cost::one_pass;
use super::{Arguments, Declaration, Run, declare};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::value::url::{check_escapes, decoded};
use crate::cel::value::{Dict, Key, Opaque, Outcome, Url, Val};

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("url", "(string) url", to_url).costing(one_pass),
    declare("isURL", "(string) bool", |call, _| Ok(Url::of_request(call.text(0)?).is_ok().into())),
    getter("getScheme", |call, meter| Val::concatenated([url(call)?.scheme.as_str()], meter)),
    getter("getHost", |call, meter| Val::concatenated([url(call)?.host.as_str()], meter)),
    getter("getHostname", |call, meter| Val::concatenated([url(call)?.name_and_port().0], meter)),
    getter("getPort", |call, meter| Val::concatenated([url(call)?.name_and_port().1], meter)),
    getter("getEscapedPath", |call, meter| Val::concatenated([url(call)?.path.as_str()], meter)),
    declare("getQuery", "url.() map(string,list(string))", query),
];

const fn getter(name: &'static str, run: Run) -> Declaration {
    declare(name, "url.() string", run)
}

fn to_url<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let url = Url::parse(call.text(0)?)
        .map_err(|reason| format!("URL parse error during conversion from string: {reason}"))?;
    meter.allocate(size_of::<Url>() + url.bytes())?;
    Ok(Opaque::Url(Box::new(url)).into())
}

fn url<'v>(call: Arguments<'v, '_>) -> Result<&'v Url, Fault> {
    if let Some(Opaque::Url(url)) = call.opaque(0) { Ok(url) } else { Err(Fault::no_overload()) }
}

/// A malformed parameter is left out.
fn query<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    let query = url(call)?.query.as_deref().unwrap_or_default().replace('+', " ");
    let mut parameters = BTreeMap::<_, Vec<_>>::new();
    for pair in
        query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';') && check_escapes(pair).is_ok())
    {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        meter.work(1)?;
        parameters.entry(decoded(name)).or_default().push(Val::concatenated([&*decoded(value)], meter)?);
    }
    let mut dict = Dict::new();
    for (name, values) in parameters {
        dict.insert(
            Key::new(Val::concatenated([&*name], meter)?, meter)?,
            Val::list(values.into_iter(), meter)?,
        );
    }
    Val::map(dict)
}
