//! What is made from a finished result.

pub mod kinematics;
pub mod residual;
pub mod selection;
pub mod surface;
pub mod validation;
