//! Long sequences cut into segments that carry their state.
