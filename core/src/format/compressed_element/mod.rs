//! CompressedElement: one dataset element.
