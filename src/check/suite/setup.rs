//! Builds a suite's engine and state, and makes each case's request.

use std::sync::Arc;

use super::format::{Case, SuiteFile, read_single};
use crate::admission::{Ask, Attributes, Decision, Operation};
use crate::check::{other_engines, user};
use crate::engine::{Builder, ChainOptions, Engine, Validation};
use crate::manifest::{FileError, Manifest, scan};
use crate::object::{GroupVersionKind, GroupVersionResource, Text, UserInfo, Value, patch};
use crate::state::Store;
use crate::state::files::complete::{add_implied, namespace};
use crate::state::files::{Layer, load_layers};
use crate::state::kind::NAMESPACE;

pub(super) struct Setup<'a> {
    file: &'a SuiteFile,
    engine: Engine,
    layers: Vec<Layer<'a>>,
    pub(super) store: Arc<Store>,
}

impl<'a> Setup<'a> {
    pub(super) async fn new(given: &Builder, file: &'a SuiteFile) -> Result<Self, FileError> {
        let failed = |cause: &dyn ToString| FileError::new(&file.path, cause.to_string().trim_end());
        let mut builder = given.clone().flags(&file.suite.flags).map_err(|error| {
            failed(&format!("flags: {}", error.to_string().lines().next().unwrap_or_default()))
        })?;
        let options = &mut builder.options;
        if options.kubeconfig.is_some() || options.in_cluster || !options.state.is_empty() {
            return Err(failed(&"flags: a suite's state is that of its `state`, never a cluster's"));
        }
        options.kubernetes_version = given.options.kubernetes_version.or(options.kubernetes_version);
        options.admission_control_config_file =
            options.admission_control_config_file.take().map(|it| file.resolve(it));
        // A case's object often has no more than its policy reads.
        options.validate.get_or_insert(Validation::Ignore);
        options.settings.leave_out_webhooks = given.options.settings.leave_out_webhooks;
        options.settings.webhooks_as_dry_runs = true;

        let assembly = builder.connect().await.map_err(|error| failed(&error))?;
        let chain = ChainOptions { may_write: false, ..assembly.whole_chain() };
        let engine = assembly.engine(&chain).map_err(|error| failed(&error))?;
        assembly.load_state().await.map_err(|error| failed(&error))?;
        let given_state = given.options.state.iter().cloned().map(Layer::Path);
        let layers: Vec<_> = given_state.chain(layers(file, &file.suite.state, "state")).collect();
        let (store, warnings) = load_layers(engine.state(), &layers)?;
        for warning in warnings.into_iter().chain(other_engines::in_state(&store)) {
            tracing::warn!("state: {warning}");
        }
        Ok(Self { file, engine, layers, store })
    }

    /// A case's state is loaded with the suite's, so that quotas count it.
    fn store_for(&self, index: usize, case: &Case) -> Result<Store, FileError> {
        if case.state.is_empty() {
            return Ok(Store::over(self.store.clone()));
        }
        let own = layers(self.file, &case.state, &format!("cases[{index}].state"));
        let (store, _) = load_layers(self.engine.state(), &[self.layers.clone(), own].concat())?;
        Ok(Store::over(store))
    }

    /// The decision, without a Secret's values, and the state that it was made on. The error says why there is none.
    pub(super) async fn decide(&self, index: usize, case: &Case) -> Result<(Decision, Arc<Store>), String> {
        let store = Arc::new(self.store_for(index, case).map_err(|error| error.to_string())?);
        let request = self.request(case, &store)?;
        let creates_namespace =
            request.resource.is("", "namespaces") && request.operation == Operation::Create;
        if !request.namespace.is_empty()
            && !creates_namespace
            && store.get(&NAMESPACE.key, "", &request.namespace).is_none()
        {
            add_implied(&store, namespace(&request.namespace));
        }
        let ask = Ask { explain: true, all_violations: true, policy_runs: true, ..Ask::default() };
        let mut decision =
            self.engine.decide_on(store.clone(), request, ask).await.map_err(|it| it.to_string())?;
        decision.mask_secrets();
        Ok((decision, store))
    }

    fn object(&self, written: &Value) -> Result<Value, String> {
        let Some(path) = written.as_str().map(|path| self.file.resolve(path)) else {
            return Ok(written.clone());
        };
        let manifest = scan::read_bytes(&path).and_then(|bytes| read_single(&path, &bytes));
        manifest.map(|manifest| manifest.object).map_err(|error| error.to_string())
    }

    fn request(&self, case: &Case, store: &Store) -> Result<Attributes, String> {
        let catalog = store.catalog();
        let old_object = self.object(&case.old_object)?;
        let mut object = self.object(&case.object)?;
        if object.is_null() && !case.patch.is_null() {
            object = old_object.clone();
        }
        let subject = if object.is_null() { old_object.clone() } else { object.clone() };
        let kind = GroupVersionKind::of(&subject);
        let api_type = catalog.by_kind(&kind);
        match api_type {
            _ if case.patch.is_null() => {}
            Some(api_type) => {
                object = api_type.patched(&object, &case.patch).map_err(|it| format!("patch: {it}"))?
            }
            None => patch::merge(&mut object, &case.patch),
        }
        let operation = match (&case.operation, object.is_null(), old_object.is_null()) {
            (Some(name), ..) => {
                (Operation::ALL.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(name)))
                    .ok_or("operation must be CREATE, UPDATE, DELETE or CONNECT")?
            }
            (None, true, true) => return Err("a case needs an object or an oldObject".into()),
            (None, false, true) => Operation::Create,
            (None, false, false) => Operation::Update,
            (None, true, false) => Operation::Delete,
        };
        let mut request = Attributes::new(operation, object);
        request.old_object = old_object;
        if operation == Operation::Delete && request.old_object.is_null() {
            std::mem::swap(&mut request.object, &mut request.old_object);
        }
        if !case.request.resource.is_empty() {
            (request.resource, request.subresource) = endpoint(&case.request.resource)?;
        } else if let Some(api_type) = api_type {
            request.resource = api_type.resource.clone();
        } else {
            return Err(format!(
                "no type is known for {kind}: put its CRD in the state, or give request.resource"
            ));
        }
        let namespaces =
            [case.request.namespace.as_str(), request.object.namespace(), subject.namespace(), "default"];
        if store.may_be_namespaced(&request.resource) {
            request.namespace = namespaces.into_iter().find(|it| !it.is_empty()).unwrap_or_default().into();
        }
        request.name = case.request.name.as_str().into();
        request.options = case.request.options.clone();
        request.dry_run = case.request.dry_run;
        request.user = case.user.as_ref().map_or_else(user::administrator, |it| {
            let (username, uid) = (it.username.clone(), it.uid.clone());
            user::impersonated(UserInfo { username, uid, groups: it.groups.clone(), extra: it.extra.clone() })
        });
        Ok(request)
    }
}

/// `field` is where the entries stand in the suite.
fn layers<'a>(file: &'a SuiteFile, entries: &[Value], field: &str) -> Vec<Layer<'a>> {
    let layer = |(index, entry): (usize, &Value)| {
        if let Some(path) = entry.as_str() {
            return Layer::Path(file.resolve(path));
        }
        let line = file.manifest.fields.line_of(&format!("{field}[{index}]")).unwrap_or_default();
        Layer::Object(&file.path, Manifest { object: entry.clone(), line, ..Manifest::default() })
    };
    entries.iter().enumerate().map(layer).collect()
}

/// Reads `[GROUP/]VERSION/RESOURCE[/SUBRESOURCE]`. The core group may leave out its `v1`.
fn endpoint(text: &str) -> Result<(GroupVersionResource, Text), String> {
    let is_version = |it: &str| {
        it.strip_prefix('v').is_some_and(|it| it.starts_with(|first: char| first.is_ascii_digit()))
    };
    let parts: Vec<_> = text.split('/').collect();
    let (group, version, rest) = match parts.as_slice() {
        [version, rest @ ..] if is_version(version) => ("", *version, rest),
        [group, version, rest @ ..] if is_version(version) => (*group, *version, rest),
        rest => ("", "v1", rest),
    };
    match rest {
        [resource] => Ok((GroupVersionResource::new(group, version, resource), "".into())),
        [resource, subresource] => {
            Ok((GroupVersionResource::new(group, version, resource), (*subresource).into()))
        }
        _ => Err("request.resource must be like pods/exec or apps/v1/deployments/scale".into()),
    }
}
