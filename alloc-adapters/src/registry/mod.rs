//! Values shared by name.
