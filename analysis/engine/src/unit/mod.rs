//! One translation unit on one target: how it is built, and what the front end makes of it.

mod build;
mod effects;
mod fit;
mod host_pass;
mod launches;
mod memos;
mod newer;
mod reading;
mod spec;
mod survey;
mod unreached;

pub(crate) use build::device_code;
pub(crate) use launches::{Variant, launch_sites, variants};
pub(crate) use memos::Memos;
pub(crate) use reading::{Failure, HostCode, Reading, preprocess};
pub(crate) use spec::UnitSpec;
pub(crate) use survey::{Definition, Home, InstanceKey, Reach, Survey, Use, hash_of};
