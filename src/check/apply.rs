//! Applies one manifest: makes its request, stores what is admitted, and lets the controllers act on it.

use std::collections::HashMap;
use std::sync::Arc;

use super::expansion::Expansion;
use super::finding::{Creation, Finding};
use super::identify::{Unfit, identify, is_review};
use super::input::Input;
use super::judge::{Author, Judge, request};
use super::judgement::{Judgement, Remark, Verdict};
use super::quota::{self, Charge};
use super::update::{self, Update};
use super::world::{Holding, World};
use super::{CheckOptions, existing, other_engines, workload};
use crate::admission::Attributes;
use crate::api::{ApiType, Strategy};
use crate::object::{GroupVersionKind, Text, UserInfo, Value};
use crate::state::Stored;
use crate::state::kind::GroupKind;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Apply,
    /// Helm deletes what an earlier run of a hook left, and creates it anew.
    Hook,
}

pub(super) struct Applied {
    pub(super) finding: Finding,
    /// The object as it is stored, if it is.
    pub(super) kept: Option<Charge>,
}

pub(super) struct Applier<'a> {
    pub(super) options: &'a CheckOptions,
    pub(super) judge: Judge,
    pub(super) world: World,
    pub(super) user: UserInfo,
    pub(super) default_namespace: String,
    /// The manifests that this run has applied, by the uid of their objects.
    pub(super) manifests: HashMap<Text, Value>,
}

impl Applier<'_> {
    fn identify(&self, manifest: &mut Value) -> Result<ApiType, Unfit> {
        let only_namespace = self.options.namespace.as_deref();
        identify(manifest, &self.world.store.catalog(), only_namespace, &self.default_namespace)
    }

    /// With `--create-namespace`, an input's namespace if the state lacks it.
    pub(super) fn namespace_to_create(&mut self, input: &Input) -> Option<Text> {
        if !self.options.create_namespace {
            return None;
        }
        let mut manifest = input.object.clone();
        self.world.reveal(&manifest);
        self.identify(&mut manifest).ok()?;
        let name = manifest["metadata"]["namespace"].to_text();
        (!name.is_empty() && !self.world.has_namespace(&name)).then_some(name)
    }

    pub(super) async fn exists(&self, input: &Input) -> bool {
        let mut manifest = input.object.clone();
        let Ok(api_type) = self.identify(&mut manifest) else { return false };
        self.find(&api_type, &manifest).await.is_ok_and(|found| found.is_some())
    }

    /// The object that a manifest updates.
    async fn find(&self, api_type: &ApiType, manifest: &Value) -> Result<Option<Arc<Stored>>, Unfit> {
        let is_new =
            if self.options.existing { existing::can_be_made_again(api_type) } else { self.options.create };
        if is_new || manifest.name().is_empty() || is_review(api_type) {
            return Ok(None);
        }
        self.world.find(api_type, manifest).await.map_err(|error| Unfit::Invalid(error.to_string()))
    }

    pub(super) async fn apply(&mut self, input: &Input, mode: Mode) -> Applied {
        let mut manifest = input.object.clone();
        let mut applied = match self.judge(input, &mut manifest, mode).await {
            Ok(applied) => applied,
            Err(unfit) => Applied {
                finding: Finding::alone(&input.source, self.unjudged(&manifest, &unfit)),
                kept: None,
            },
        };
        let own = &mut applied.finding.own;
        own.locate(|field| input.fields.line_of(field));
        let slips = input.warnings.iter().map(|it| Remark { line: Some(it.line), ..Remark::new(&it.cause) });
        own.warnings.splice(0..0, slips);
        let engine = other_engines::engine_of(&GroupKind::from(&GroupVersionKind::of(&manifest)));
        if let Some(engine) = engine.filter(|_| !self.options.existing) {
            own.warnings.push(Remark::new(other_engines::warning(engine, &own.subject)));
        }
        applied
    }

    async fn judge(&mut self, input: &Input, manifest: &mut Value, mode: Mode) -> Result<Applied, Unfit> {
        self.world.reveal(manifest);
        let api_type = self.identify(manifest)?;
        // Its namespace is only known now.
        self.world.reveal(manifest);
        let (request, is_unchanged) = self.request_for(&api_type, manifest, mode).await?;
        let author = if self.options.existing { Author::Cluster } else { Author::User };
        let (own, mutated) = self.judge.decide(request, author).await;
        let mut finding = Finding { is_unchanged, ..Finding::alone(&input.source, own) };
        finding.own.validates_only_metadata =
            self.judge.validates && !Strategy::create(Some(&api_type)).has_rules();
        let Some(mut mutated) = mutated.filter(|_| !finding.own.lacks_namespace()) else {
            return Ok(Applied { finding, kept: None });
        };
        if is_unchanged {
            finding.own.postpone("once it changes");
            mutated.object = mutated.old_object.clone();
        }
        let charge =
            Charge { object: self.judge.stored(Some(&api_type), &mutated), ..Charge::new(&mutated, 1) };
        if finding.own.verdict == Verdict::Admitted
            && let Err(cause) = self.keep(&api_type, manifest, &charge, &mutated.old_object).await
        {
            finding.own.verdict = Verdict::Undecided;
            finding.own.cause = Some(cause);
        }
        if self.options.expand && workload::creates_objects(&charge.object) {
            finding.creations = self.expand(input, &charge.object, &mutated.old_object, &finding.own).await;
        }
        if mutated.old_object.is_null() && !self.options.existing {
            let loaded = self.world.loaded();
            let created = finding.creations.iter_mut().map(|creation| &mut creation.judgement);
            for judgement in created.chain([&mut finding.own]).filter(|it| it.hint.is_none()) {
                judgement.hint = quota::doubt(&loaded, manifest, judgement);
            }
        }
        if self.options.keep_objects {
            finding.admitted = Some(mutated.object);
        }
        let kept = Some(charge).filter(|_| finding.own.verdict == Verdict::Admitted);
        Ok(Applied { finding, kept })
    }

    /// Also tells whether kubectl would leave it unsent.
    async fn request_for(
        &mut self,
        api_type: &ApiType,
        manifest: &Value,
        mode: Mode,
    ) -> Result<(Attributes, bool), Unfit> {
        let user = self.user.clone();
        match self.find(api_type, manifest).await? {
            Some(stored) if mode == Mode::Apply => {
                let earlier = self.manifests.get(stored["metadata"]["uid"].text());
                let Update { object, is_unchanged } =
                    update::updated(api_type, manifest, &stored, earlier)
                        .map_err(|error| Unfit::Invalid(format!("kubectl cannot make a patch: {error}")))?;
                let mut old_object = Value::clone(&stored);
                old_object["apiVersion"] = manifest["apiVersion"].clone();
                return Ok((request(object, old_object, user), is_unchanged && !self.options.existing));
            }
            Some(stored) => {
                self.world.delete(&Charge {
                    resource: api_type.resource.clone(),
                    object: Value::clone(&stored),
                    count: 1,
                });
            }
            None => {}
        }
        // `kubectl create` sends a manifest as it is, and is the only way for one without a name.
        let is_verbatim = self.options.create || self.options.existing || manifest.name().is_empty();
        let object = if is_verbatim { manifest.clone() } else { update::created(manifest) };
        Ok((request(object, Value::Null, user), false))
    }

    fn unjudged(&self, object: &Value, unfit: &Unfit) -> Judgement {
        match unfit {
            Unfit::NoDefinition(_) if self.options.skip_unknown_kinds => Judgement::skipped(object, unfit),
            Unfit::NoDefinition(_) => {
                Judgement::undecided(object, format_args!("{unfit}; add it, or give --skip-unknown-kinds"))
            }
            Unfit::Invalid(cause) => Judgement::undecided(object, cause),
        }
    }

    async fn keep(
        &mut self,
        api_type: &ApiType,
        manifest: &Value,
        new: &Charge,
        old: &Value,
    ) -> Result<(), String> {
        if !self.options.existing && !is_review(api_type) {
            self.world.add(api_type, new.object.clone()).await?;
            self.manifests.insert(new.object["metadata"]["uid"].to_text(), manifest.clone());
        }
        new.apply(&self.world.store);
        if !old.is_null() {
            Charge { object: old.clone(), ..new.clone() }.undo(&self.world.store);
        }
        Ok(())
    }

    /// What this creates takes the place of what an earlier version of the workload did in this run.
    pub(super) async fn expand(
        &mut self,
        input: &Input,
        workload: &Value,
        old: &Value,
        own: &Judgement,
    ) -> Vec<Creation> {
        let earlier = self.world.take_holding(workload);
        let running = if earlier.charges.is_empty() { old } else { &earlier.running }.clone();
        let expansion = Expansion::new(&self.judge, &mut self.world, &input.fields);
        let (creations, charges) = expansion.run(workload, &running, own).await;
        *self.world.holding(workload) = Holding { running, charges };
        if own.verdict != Verdict::Admitted {
            // Its Pods were judged only to list their violations.
            self.world.take_holding(workload);
            earlier.charges.iter().for_each(|charge| charge.apply(&self.world.store));
            *self.world.holding(workload) = earlier;
        }
        creations
    }
}
