//! How every front gets a decision: from its engine, observed, and then shown to the decision log and the shadow.

mod difference;
mod log;
mod options;
mod record;
mod shadow;

use std::pin::pin;
use std::sync::Arc;

use http::HeaderMap;
use tokio::signal::unix::{SignalKind, signal};

use self::log::DecisionLog;
pub(super) use self::options::ObserverOptions;
use self::shadow::Shadow;
use super::limits::Limits;
use crate::admission::{Ask, Attributes, Budget, Decision, Undecided};
use crate::engine::{Assembly, ChainOptions, Engine, StartError};
use crate::telemetry::Call;

/// Those who see decisions and have no say in them. All fronts share them.
pub(super) struct Observers {
    log: Option<Arc<DecisionLog>>,
    shadow: Option<Arc<Shadow>>,
    budget: &'static Budget,
}

impl Observers {
    pub(super) fn start(
        assembly: &Assembly,
        options: &ObserverOptions,
        limits: &Arc<Limits>,
    ) -> Result<Self, StartError> {
        let meter = &assembly.shared.meter;
        let log = options.decision_log.as_deref().map(|path| {
            let failed = |cause| StartError::about(format_args!("--decision-log {}", path.display()), cause);
            DecisionLog::open(path, meter).map_err(failed)
        });
        let shadow = (!options.shadow_state.is_empty())
            .then(|| Shadow::start(options.shadow_state.clone(), limits.clone(), meter));
        let observers = Self { log: log.transpose()?, shadow, budget: limits.held };
        observers.follow_hangups(assembly)?;
        Ok(observers)
    }

    /// SIGHUP reopens the decision log, as logrotate expects, and reloads the state's files.
    fn follow_hangups(&self, assembly: &Assembly) -> Result<(), StartError> {
        let mut hangups = signal(SignalKind::hangup())
            .map_err(|error| StartError::about("cannot listen for signals", error))?;
        let log = self.log.clone();
        let reload = assembly.reloader();
        tokio::spawn(async move {
            while hangups.recv().await.is_some() {
                if let Some(log) = &log {
                    log.reopen();
                }
                reload();
            }
        });
        Ok(())
    }

    /// Like any engine, a decider must be made before the state loads.
    pub(super) fn decider(&self, assembly: &Assembly, front: &ChainOptions) -> Result<Decider, StartError> {
        let shadow = self.shadow.clone().map(|shadow| Ok((shadow, assembly.shadow_engine(front)?)));
        Ok(Decider {
            engine: assembly.engine(front)?,
            log: self.log.clone(),
            shadow: shadow.transpose()?,
            budget: self.budget,
        })
    }

    pub(super) fn follow_state(&self, assembly: &Assembly) -> Result<(), StartError> {
        self.shadow.iter().try_for_each(|shadow| shadow.follow_state(assembly))
    }

    /// Writes the lines that are still waiting, unless the disk is stuck.
    pub(super) async fn flush(&self) {
        if let Some(log) = &self.log {
            log.flush().await;
        }
    }
}

/// One front's engine, with the observers.
#[derive(Clone)]
pub(super) struct Decider {
    pub(super) engine: Engine,
    log: Option<Arc<DecisionLog>>,
    /// With the same chain as `engine`, but without side effects.
    shadow: Option<(Arc<Shadow>, Engine)>,
    budget: &'static Budget,
}

impl Decider {
    /// `read` makes the request from its wire form, which counts as part of the call.
    pub(super) async fn decide(
        &self,
        call: &Call,
        headers: &HeaderMap,
        ask: Ask,
        read: impl FnOnce() -> Result<Attributes, Undecided>,
    ) -> Result<Decision, Undecided> {
        let ask = Ask { record_changes: self.log.is_some(), budget: Some(self.budget), ..ask };
        let decide = pin!(async {
            let mut decision = self.engine.decide(read()?, ask).await?;
            if let Some(log) = &self.log {
                log.offer(call.name(), &decision);
            }
            if let Some((shadow, engine)) = &self.shadow {
                shadow.offer(engine, ask, &decision);
            }
            if ask.explain {
                decision.mask_steps();
            } else {
                decision.steps.clear();
            }
            Ok(decision)
        });
        call.observe(headers, decide).await
    }
}
