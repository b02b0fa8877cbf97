mod command;
mod tool_call;

pub(crate) use self::{
    command::{Request, Timing, ask, note_unasked, was_refused},
    tool_call::{ask_about_call, card, note_unasked_call},
};
