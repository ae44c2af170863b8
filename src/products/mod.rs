//! What is made from a finished result.

pub mod dense;
pub mod kinematics;
pub mod line;
pub mod mean;
pub mod nowcast;
pub mod residual;
pub mod selection;
pub mod surface;
pub mod tracks;
pub mod validation;
