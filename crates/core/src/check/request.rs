//! Holds what stands around the schemas to the provider's rules: names, counts and the request's shape.
//! The pointers of these findings are in the file, and not in a schema.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use regex::Regex;

use super::finding::{GateFinding, Level, Rule};
use crate::profile::Basis;
use crate::profile::documented::Documented;
use crate::request::document::{Head, Request};
use crate::source::{excerpt, thousands};

type LazyRegex<'a> = LazyCell<Option<Regex>, Box<dyn FnOnce() -> Option<Regex> + 'a>>;

pub struct RequestGate<'a> {
    provider: &'a Documented,
    basis: &'a Arc<Basis>,
    tool_name: LazyRegex<'a>,
    format_name: LazyRegex<'a>,
}

impl<'a> RequestGate<'a> {
    pub fn new((provider, basis): &'a (Documented, Arc<Basis>)) -> Self {
        let lazy =
            |rule: &'a Option<String>| LazyRegex::new(Box::new(|| Regex::new(rule.as_ref()?).ok()));
        Self {
            provider,
            basis,
            tool_name: lazy(&provider.request.tool_name),
            format_name: lazy(&provider.request.format_name),
        }
    }

    pub fn check_head(&self, head: &Head, is_tool: bool) -> Option<GateFinding> {
        match is_tool {
            true => self.check_name(head, "tool", self.tool_name.as_ref()?),
            false => self.check_name(head, "response format", self.format_name.as_ref()?),
        }
    }

    pub fn check(&self, request: &Request, strict_tools: u64) -> Vec<GateFinding> {
        let (rules, mut findings) = (&self.provider.request, Vec::new());
        for fault in request
            .faults
            .iter()
            .filter(|fault| Some(fault.owner) == self.provider.wrapper)
        {
            // A live check sends a sound wrapper, so it says nothing of this one.
            let finding = self.finding(
                "wrapper",
                &fault.pointer,
                None,
                fault.message.into(),
                fault.advice,
            );
            findings.push(GateFinding {
                predicts_failure: false,
                ..finding
            });
        }
        let mut names = HashSet::new();
        for tool in &request.tools {
            findings.extend(self.check_head(tool, true));
            if let Some(name) = tool.name.as_ref().filter(|name| !names.insert(*name)) {
                let message = format!("an earlier tool is also named `{}`", excerpt(name, 80));
                let finding = self.finding(
                    "name",
                    &tool.pointer,
                    Some("name"),
                    message,
                    "rename or remove one of them",
                );
                // Where the provider takes both, nobody can tell which of them a call means.
                findings.push(match rules.unique_names {
                    true => finding,
                    false => GateFinding {
                        level: Level::Warning,
                        predicts_failure: false,
                        ..finding
                    },
                });
            }
            let length = tool
                .description
                .as_ref()
                .map_or(0, |text| text.chars().count() as u64);
            if let Some(most) = rules.max_description.filter(|most| length > *most) {
                let message = format!(
                    "the description has {} characters, past the limit of {}",
                    thousands(length),
                    thousands(most)
                );
                findings.push(self.finding(
                    "description",
                    &tool.pointer,
                    Some("description"),
                    message,
                    "move the rest into the prompt",
                ));
            }
        }
        let counts = [
            (
                "tools",
                "there are",
                "tools",
                request.tools.len() as u64,
                rules.max_tools,
                "send fewer tools at a time",
            ),
            (
                "strict_tools",
                "over all tools of the request,",
                "are strict",
                strict_tools,
                self.provider.max_strict_tools,
                "send fewer tools at a time, or drop `strict` from some",
            ),
        ];
        for (subject, before, after, count, most, advice) in counts {
            if let Some(most) = most.filter(|most| count > *most) {
                let message = format!(
                    "{before} {count} {after}, past the limit of {most}, beyond which the request is rejected"
                );
                findings.push(GateFinding {
                    pointer: request.pointer.clone(),
                    figures: Some((count, most)),
                    ..GateFinding::new(Rule::Limit, subject.into(), message, advice, self.basis)
                });
            }
        }
        findings
    }

    fn check_name(&self, head: &Head, what: &str, rule: &Regex) -> Option<GateFinding> {
        let (message, advice) = match &head.name {
            None => (format!("the {what} has no name"), "add a `name`"),
            Some(name) if rule.is_match(name) => return None,
            Some(name) => (
                format!(
                    "the {what} name `{}` is rejected: it must match {rule}",
                    excerpt(name, 80)
                ),
                "use a short name of letters, digits, _ and -",
            ),
        };
        let finding = self.finding("name", &head.pointer, Some("name"), message, advice);
        Some(GateFinding {
            predicts_failure: head.name.is_some(),
            ..finding
        })
    }

    fn finding(
        &self,
        subject: &str,
        pointer: &str,
        keyword: Option<&str>,
        message: String,
        advice: &'static str,
    ) -> GateFinding {
        GateFinding {
            pointer: pointer.to_owned(),
            keyword: keyword.map(str::to_owned),
            ..GateFinding::new(Rule::Request, subject.into(), message, advice, self.basis)
        }
    }
}
