//! Landing a task as a pull request, through the owner's own `git` and `gh`.

mod branch;
mod feedback;
mod follow;
mod gh;
mod look;
mod open;
mod route;

pub use self::follow::PullRequestView;
pub(crate) use self::{
    feedback::send_feedback,
    follow::{look_at_all, look_at_due, look_now, view},
    open::{foresee, open},
};
