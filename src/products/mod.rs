//! What is made from a finished result.

pub mod kinematics;
