//! What targets on one server share: the right to be alone on it, and what it was last sent.

use std::cell::{Cell, RefCell};

use tokio::sync::RwLock;

use super::RequestContext;
use crate::provider::{ErrorClass, Failure};

#[derive(Default)]
pub struct Server {
    /// Read for an ordinary request, written for one that must be alone.
    pub gate: RwLock<()>,
    in_flight: Cell<u32>,
    entered: Cell<u64>,
    /// Requests that the server took and failed on since it last gave a reply.
    suspects: RefCell<Vec<String>>,
    last_answered: RefCell<String>,
}

pub struct Visit {
    number: u64,
    had_company: bool,
}

impl Server {
    pub fn enter(&self) -> Visit {
        self.entered.update(|count| count + 1);
        self.in_flight.update(|count| count + 1);
        Visit {
            number: self.entered.get(),
            had_company: self.in_flight.get() > 1,
        }
    }

    /// Whether any other request was on the server during the visit.
    pub fn leave(&self, visit: Visit) -> bool {
        self.in_flight.update(|count| count - 1);
        visit.had_company || self.entered.get() > visit.number
    }

    pub fn note_alive(&self) {
        self.suspects.borrow_mut().clear();
    }

    pub fn note(&self, context: RequestContext, failure: Option<&Failure>) {
        match failure.map(|failure| failure.class) {
            Some(ErrorClass::Unreachable) => {}
            Some(ErrorClass::Dropped | ErrorClass::ServerError | ErrorClass::Timeout) => {
                let (name, mut suspects) = (context.to_string(), self.suspects.borrow_mut());
                if !suspects.contains(&name) {
                    suspects.push(name);
                }
            }
            _ => *self.last_answered.borrow_mut() = context.to_string(),
        }
    }

    pub fn last_taken(&self) -> Option<String> {
        let suspects = self.suspects.borrow().join(" and ");
        [suspects, self.last_answered.borrow().clone()]
            .into_iter()
            .find(|names| !names.is_empty())
    }
}
