//! What earlier attempts of a run have already paid for.

use std::collections::HashMap;

use crate::experiment::Answer;
use crate::runner::event::{Event, Question};

#[derive(Default)]
pub struct ResumeState {
    targets: HashMap<String, HashMap<usize, CaseState>>,
}

#[derive(Default)]
struct CaseState {
    is_complete: bool,
    checked_route: bool,
    answers: HashMap<Question, Answer>,
}

impl ResumeState {
    pub fn take(&mut self, event: &Event) {
        match event {
            Event::Answered {
                target,
                question,
                answer,
            } => {
                let case = self.case_mut(target, question.case);
                case.checked_route |= question.number == Question::ROUTE_CHECK;
                case.answers.insert(*question, answer.clone().into_owned());
            }
            Event::Finished(result) if result.is_complete() => {
                let case = self.case_mut(&result.id.target, result.position);
                case.is_complete = true;
                case.answers = HashMap::new();
            }
            _ => {}
        }
    }

    pub fn is_complete(&self, target: &str, position: usize) -> bool {
        self.case(target, position)
            .is_some_and(|case| case.is_complete)
    }

    pub fn checked_route(&self, target: &str, position: usize) -> bool {
        self.case(target, position)
            .is_some_and(|case| case.checked_route)
    }

    pub fn answer(&self, target: &str, question: Question) -> Option<&Answer> {
        self.case(target, question.case)?.answers.get(&question)
    }

    pub fn complete_cases(&self) -> usize {
        self.targets
            .values()
            .flat_map(HashMap::values)
            .filter(|case| case.is_complete)
            .count()
    }

    fn case(&self, target: &str, position: usize) -> Option<&CaseState> {
        self.targets.get(target)?.get(&position)
    }

    fn case_mut(&mut self, target: &str, position: usize) -> &mut CaseState {
        self.targets
            .entry(target.to_owned())
            .or_default()
            .entry(position)
            .or_default()
    }
}
