//! Queues in fixed memory.
