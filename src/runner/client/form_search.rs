//! Decides which other form of request to try, when a target refuses even the smallest one.

use super::wording::{gist, numbers};
use crate::provider::{FormChange, RequestForm, ToolChoice};

/// The highest minimum that a hosted provider is known to have.
pub const SAFE_CAP: u32 = 16;
/// A higher minimum is not taken up, since each request would pay for it.
pub const HIGHEST_SMALLEST_CAP: u32 = 256;
const MOST_TRIES: usize = 6;

pub struct FormSearch {
    /// With the changes so far that each removed a complaint.
    pub form: RequestForm,
    complaint: String,
    tried: Vec<FormChange>,
}

impl FormSearch {
    pub fn new(form: RequestForm, complaint: &str) -> Self {
        Self {
            form,
            complaint: complaint.to_lowercase(),
            tried: Vec::new(),
        }
    }

    /// Of `changes` and a higher smallest cap, the likeliest that has not been tried.
    pub fn next(&self, changes: Vec<FormChange>) -> Option<FormChange> {
        let named = numbers(&self.complaint).filter(|cap| *cap <= HIGHEST_SMALLEST_CAP.into());
        let named = named.max().filter(|_| self.complaint.contains("token"));
        let caps = (named.map(|cap| cap as u32).into_iter().chain([SAFE_CAP]))
            .filter(|cap| *cap > self.form.smallest_cap);
        // A cap comes before another field: a server that ignored the field would seem to take it.
        let all = caps.map(FormChange::SmallestCap).chain(changes);
        let untried = all.filter(|change| !self.tried.contains(change));
        let likeliest = untried.min_by_key(|change| match change {
            FormChange::CapField(field) if self.complaint.contains(field) => 0,
            _ if self.is_asked_for(*change) => 1,
            _ => 2,
        });
        likeliest.filter(|_| self.tried.len() < MOST_TRIES)
    }

    /// Whether the complaint names the part of the request that `change` is about.
    pub fn is_asked_for(&self, change: FormChange) -> bool {
        names(&self.complaint, change)
    }

    /// Keeps the change if the complaint has moved on to something else.
    pub fn refused(&mut self, change: FormChange, complaint: &str) {
        let complaint = complaint.to_lowercase();
        self.tried.push(change);
        let has_moved_on = !names(&complaint, change) && gist(&complaint) != gist(&self.complaint);
        if self.is_asked_for(change) && has_moved_on {
            (self.form, self.complaint) = (self.form.with(change), complaint);
        }
    }
}

fn names(complaint: &str, change: FormChange) -> bool {
    match change {
        FormChange::CapField(_) | FormChange::SmallestCap(_) => complaint.contains("token"),
        FormChange::ToolChoice(_) => complaint.replace("parallel_tool", "").contains("tool"),
        FormChange::LeaveOut(field) => complaint.contains(field),
    }
}

/// What a user should know of the step from one form to the other.
pub fn differences(old: &RequestForm, new: &RequestForm) -> Vec<String> {
    let mut said = Vec::new();
    if new.cap_field != old.cap_field {
        let (old, new) = (&old.cap_field, &new.cap_field);
        said.push(format!(
            "it refuses `{old}`, so the token cap is sent as `{new}`"
        ));
    }
    if new.smallest_cap != old.smallest_cap {
        said.push(format!(
            "it refuses small token caps, so none is under {}",
            new.smallest_cap
        ));
    }
    match new.tool_choice {
        same if same == old.tool_choice => {}
        ToolChoice::Auto => said.push(
            "it refuses a forced tool, so the tool choice is `auto` and the prompt asks for the call. \
             The model may answer without one. A spec's own `tool_choice` is still sent as written"
                .into(),
        ),
        _ => said.push("it refuses a tool choice by name, so any tool is required instead. \
             A spec's own `tool_choice` is still sent as written".into()),
    }
    let left_out = new.left_out.iter().skip(old.left_out.len());
    said.extend(left_out.map(|field| format!("it refuses `{field}`, so that field is left out")));
    said
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHANGES: [FormChange; 4] = [
        FormChange::CapField("max_completion_tokens"),
        FormChange::ToolChoice(ToolChoice::Any),
        FormChange::ToolChoice(ToolChoice::Auto),
        FormChange::LeaveOut("parallel_tool_calls"),
    ];

    /// The form that passes, and the tries that it took.
    fn search(server: impl Fn(&RequestForm) -> Option<&'static str>) -> (Option<RequestForm>, u32) {
        let form = RequestForm {
            cap_field: "max_tokens".into(),
            smallest_cap: 1,
            tool_choice: ToolChoice::Named,
            left_out: Vec::new(),
        };
        let (mut search, mut tries) = (FormSearch::new(form.clone(), server(&form).unwrap()), 0);
        while let Some(change) = search.next(CHANGES.to_vec()) {
            tries += 1;
            match server(&search.form.with(change)) {
                Some(complaint) => search.refused(change, complaint),
                None => return (Some(search.form.with(change)), tries),
            }
        }
        (None, tries)
    }

    #[test]
    fn two_needs_are_found_one_after_the_other_and_nothing_else_is_changed() {
        let (form, tries) = search(|form| match (&*form.cap_field, form.tool_choice) {
            ("max_tokens", _) => Some("Use max_completion_tokens instead"),
            (_, ToolChoice::Auto) => None,
            _ => Some("This tool_choice is not supported"),
        });
        let form = form.unwrap();
        assert_eq!(
            (&*form.cap_field, form.tool_choice),
            ("max_completion_tokens", ToolChoice::Auto)
        );
        assert_eq!((form.smallest_cap, form.left_out.len(), tries), (1, 0, 3));
    }

    #[test]
    fn a_cap_that_is_too_small_is_raised_and_its_field_is_kept() {
        // Like many servers, it ignores a field that it does not know.
        let too_small =
            |form: &RequestForm, least| form.cap_field == "max_tokens" && form.smallest_cap < least;
        let (form, _) =
            search(|form| too_small(form, 32).then_some("max_tokens must be at least 32"));
        assert_eq!(form.unwrap().smallest_cap, 32);
        let (form, tries) = search(|form| too_small(form, 5).then_some("Bad request"));
        assert_eq!((form.unwrap().smallest_cap, tries), (16, 1));
    }

    #[test]
    fn a_server_that_takes_nothing_is_soon_given_up() {
        assert_eq!(search(|_| Some("No")), (None, 5));
    }
}
