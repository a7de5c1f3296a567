//! Regular expressions: `matches`, `find` and `findAll`.

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use lru::LruCache;
use regex::Regex;

use super::cost::pattern_match;
use super::{Arguments, Check, Declaration, declare};
use crate::cel::fault::Fault;
use crate::cel::meter::Meter;
use crate::cel::value::{ListBuilder, Opaque, Outcome, Pattern, Val};

/// Compiling takes far longer than Kubernetes' price suggests: this much work, and some for each byte.
const COMPILE_WORK: usize = 4000;
/// How many patterns that were not constants stay compiled, and how long one of them may be.
const CACHE_SIZE: NonZeroUsize = NonZeroUsize::MIN.saturating_add(63);
const CACHED_LENGTH: usize = 4096;

static RECENT: LazyLock<Mutex<LruCache<Box<str>, Arc<Pattern>>>> =
    LazyLock::new(|| Mutex::new(LruCache::new(CACHE_SIZE)));

pub(super) const DECLARATIONS: &[Declaration] = &[
    declare("matches", "(string, string) bool", matches).checked(Check::Operand),
    declare("matches", "string.(string) bool", matches).checked(Check::Operand).costing(search),
    declare("find", "string.(string) string", find).costing(search),
    declare("findAll", "string.(string) list(string); string.(string, int) list(string)", find_all)
        .costing(search),
];

fn search(call: Arguments) -> u64 {
    pattern_match(call.size(0), call.size(1))
}

fn cached(source: &str, context: &str, meter: &mut Meter) -> Result<Arc<Pattern>, Fault> {
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(pattern) = recent().get(source) {
        return Ok(pattern.clone());
    }
    meter.work(COMPILE_WORK + 20 * source.len())?;
    let pattern = Arc::new(Pattern::compile(source).map_err(|message| format!("{context}{message}"))?);
    if source.len() <= CACHED_LENGTH {
        recent().put(source.into(), pattern.clone());
    }
    Ok(pattern)
}

/// Hands the pattern and the text to `action`. `context` opens the error for a bad pattern.
#[inline]
fn with_pattern<'v, 'a>(
    call: Arguments<'v, 'a>,
    context: &str,
    meter: &mut Meter,
    action: impl FnOnce(&Regex, &'v str, &mut Meter) -> Outcome<'a>,
) -> Outcome<'a> {
    let text = call.text(0)?;
    let compiled;
    let pattern = match call.opaque(1) {
        Some(Opaque::Pattern(pattern)) => &**pattern,
        _ => {
            compiled = cached(call.text(1)?, context, meter)?;
            &*compiled
        }
    };
    meter.scan(text.len().saturating_mul(pattern.length() / 8))?;
    action(&pattern.regex, text, meter)
}

fn matches<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    with_pattern(call, "", meter, |regex, text, _| Ok(regex.is_match(text).into()))
}

fn find<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    with_pattern(call, "Illegal regex: ", meter, |regex, text, meter| {
        regex.find(text).map_or(Ok(Val::Str("")), |found| call.get(0).part(found.as_str(), meter))
    })
}

fn find_all<'a>(call: Arguments<'_, 'a>, meter: &mut Meter) -> Outcome<'a> {
    with_pattern(call, "Illegal regex: ", meter, |regex, text, meter| {
        let mut list = ListBuilder::default();
        for found in regex.find_iter(text).take(call.limit(2)?) {
            // Each search may read all the rest.
            meter.scan(text.len() - found.start())?;
            list.push(call.get(0).part(found.as_str(), meter)?, meter)?;
        }
        list.finish()
    })
}
