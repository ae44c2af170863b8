//! What surrounds the workspaces: menus, the status line, dialogs, and the files that they read and write.

pub mod dialogs;
pub mod figure;
pub mod menu;
pub mod outputs;
pub mod palette;
pub mod screenshot;
pub mod status;
