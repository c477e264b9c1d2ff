//! `--live`: sends what has no fresh record, and stores each answer as it arrives.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::cli::execute::{adding_up, until_interrupted};
use crate::cli::exit::{Exit, Stopped};
use crate::cli::print::{self, warn};
use crate::report::{count, spending};
use crate::runner::live::{Answered, send};
use crate::runner::{Cost, Plan};
use crate::spec::Budget;

use crate::gate::{LiveFile, Outbox};

/// The cap when none is given. A crash takes about eight requests to confirm.
const REQUESTS_EACH: u64 = 12;
const LEAST_CAP: u64 = 50;

/// Gives how the command ends if the schemas pass. What is spent is taken off `budget`, since
/// the caps are on the whole command.
pub fn send_all(
    outbox: Outbox,
    mut plan: Plan,
    budget: &mut Budget,
    file: &mut LiveFile,
) -> Result<Exit, Stopped> {
    outbox.warnings.iter().for_each(warn);
    // A file that cannot be written is found out before anything is paid for.
    file.store(outbox.answered.clone())?;
    let requests = outbox.requests.len() as u64;
    print::log(format!("To send: {}.", count(requests, "request")));
    plan.budget = *budget;
    (plan.budget.requests).get_or_insert((REQUESTS_EACH * requests).max(LEAST_CAP));

    let (started, interrupt) = (Instant::now(), CancellationToken::new());
    let (spent, unanswered) = (Cell::new(Cost::default()), RefCell::new(Vec::new()));
    let store = RefCell::new((file, outbox.answered.clone(), Ok(())));
    let keep = |answers: Vec<(usize, Answered)>| {
        let (file, answered, written) = &mut *store.borrow_mut();
        let before = answered.len();
        for (position, answer) in answers {
            match answer {
                Ok((result, message)) => {
                    let target = &plan.targets[outbox.requests[position].target];
                    answered.extend(outbox.answer(position, result, message, target));
                }
                Err(why) => unanswered.borrow_mut().push((position, why)),
            }
        }
        if answered.len() > before
            && let Err(failure) = file.store(answered.clone())
        {
            // Further answers would be paid for and lost.
            *written = Err(failure);
            interrupt.cancel();
        }
    };
    let show = adding_up(&spent);
    let sending = send(&plan, &outbox.requests, &show, interrupt.clone(), &keep);
    until_interrupted(&interrupt, sending)?;

    let spent = spent.get();
    let is_priced = plan.targets.iter().all(|it| it.config.price.is_some());
    let usd = is_priced.then_some(spent.usd);
    print::log(format!(
        "Spent {}.",
        spending(spent.requests, spent.tokens(), usd)
    ));
    *budget = left_of(*budget, spent, started.elapsed());
    store.into_inner().2?;

    let (mut unanswered, mut reasons) = (unanswered.into_inner(), HashSet::new());
    unanswered.sort_by_key(|(position, _)| *position);
    for (position, why) in &unanswered {
        let request = &outbox.requests[*position];
        if reasons.insert((request.target, why.cause.to_string())) {
            warn(format!(
                "{} has no answer from {} ({}): {}",
                request.name, plan.targets[request.target].name, why.cause, why.message
            ));
        }
    }
    Ok(if interrupt.is_cancelled() {
        Exit::Interrupted
    } else if outbox.has_unsendable || !unanswered.is_empty() {
        Exit::Incomplete
    } else {
        Exit::Passed
    })
}

fn left_of(budget: Budget, spent: Cost, elapsed: Duration) -> Budget {
    Budget {
        requests: (budget.requests).map(|cap| cap.saturating_sub(spent.requests)),
        tokens: budget.tokens.map(|cap| cap.saturating_sub(spent.tokens())),
        usd: budget.usd.map(|cap| (cap - spent.usd).max(0.0)),
        time: budget.time.map(|cap| cap.saturating_sub(elapsed)),
    }
}
